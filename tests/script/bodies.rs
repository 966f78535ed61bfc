//! Each body runs as a script that is saved and loaded at every wait, and as the compiler's own `async fn`.
#![allow(
    clippy::all,
    unused_assignments,
    reason = "the bodies are odd on purpose"
)]

use std::cell::RefCell;
use std::task::{Context, Waker};

use hecs_desk::prelude::*;
use hecs_desk::script::sleep;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::rig::{Game, game, secs, until};

thread_local! {
    static DICE: RefCell<Pcg32> = RefCell::new(Pcg32::seed_from_u64(0));
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Notes a value, so that both the values and their order are compared.
fn log<T: std::fmt::Debug>(value: T) -> T {
    LOG.with_borrow_mut(|log| log.push(format!("{value:?}")));
    value
}

fn dice() -> u32 {
    log(DICE.with_borrow_mut(|dice| dice.random_range(0..6)))
}

fn even(number: u32) -> Result<u32, String> {
    (number % 2 == 0)
        .then_some(number / 2)
        .ok_or(format!("{number} is odd"))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pair {
    left: u32,
    right: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Job {
    Rest,
    Dig(u32),
    Haul { from: u32, what: String },
}

fn job() -> Job {
    match dice() {
        0 | 1 => Job::Rest,
        2 | 3 => Job::Dig(dice()),
        from => Job::Haul {
            from,
            what: "ore".into(),
        },
    }
}

macro_rules! give_up_unless {
    ($condition:expr) => {
        if !$condition {
            return Err("gave up".into());
        }
    };
}

#[script]
async fn roll(sim: &mut Sim<Game>, name: char) -> u32 {
    _ = sleep(secs(1)).await;
    log(name);
    dice()
}

macro_rules! bodies {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $body:block)*) => {
        mod scripted {
            use std::convert::identity as boxed;
            use super::*;
            $(#[script] pub(super) async fn $name(sim: &mut Sim<Game>, $($argument: $type),*) -> $output $body)*
        }

        mod plain {
            use super::{Job, Pair, dice, even, job, log};
            fn boxed<F>(future: F) -> std::pin::Pin<Box<F>> {
                Box::pin(future)
            }
            async fn roll(name: char) -> u32 {
                log(name);
                dice()
            }
            $(pub(super) async fn $name($($argument: $type),*) -> $output $body)*
        }

        #[script]
        async fn run(sim: &mut Sim<Game>, name: String) {
            $(if name == stringify!($name) {
                _ = log(scripted::$name($({ let $argument: $type = dice(); $argument }),*).await);
            })*
        }

        fn scripts() -> script::Scripts<Game> {
            script::layer().with::<run>().with::<roll>()$(.with::<scripted::$name>())*
        }

        $(#[test]
        fn $name() -> Outcome {
            compare(stringify!($name), || {
                let future = std::pin::pin!(plain::$name($({ let $argument: $type = dice(); $argument }),*));
                _ = future.poll(&mut Context::from_waker(Waker::noop())).map(log);
            })
        })*
    };
}

fn compare(name: &str, plain: impl Fn()) -> Outcome {
    for seed in 0..12 {
        DICE.set(Pcg32::seed_from_u64(seed));
        plain();
        let expected = LOG.take();
        DICE.set(Pcg32::seed_from_u64(seed));
        let (mut sim, [me]) = game(scripts());
        sim.start(me, run(name.into()))?;
        for second in 0.. {
            assert!(until(&mut sim, second)?.is_empty());
            if script::stack::<Game>(sim.world().entity(me)?).count() == 0 {
                break;
            }
        }
        assert!(expected.len() > 1);
        assert_eq!(LOG.take(), expected, "seed {seed}");
    }
    Ok(())
}

bodies! {
    fn locals_need_no_types(start: u32) -> String {
        let mut list = Vec::new();
        let (mut sum, scale) = (0, 1.5);
        list.push(roll('a').await);
        sum += roll('b').await + start;
        let nothing = Some(None::<u8>);
        let far = (u64::MAX, f64::INFINITY, -0.0_f32);
        roll('c').await;
        format!("{list:?} {sum} {scale:>width$} {nothing:?} {far:?}", width = 5)
    }

    fn shadowing(x: u32) -> (u32, u32) {
        let y = x;
        {
            let x = x + roll('a').await;
            let mut y = y.to_string();
            if let Some(x) = x.checked_sub(3) {
                y.push('!');
                roll('b').await;
                let x = vec![x];
                roll('c').await;
                log((x, &y));
            }
            log((x, y));
        }
        let x = x * 2;
        roll('d').await;
        (x, y)
    }

    fn shadowing_by_code_that_jumps() -> u32 {
        let mut n = 1;
        loop {
            n += roll('a').await;
            for n in 0..dice() {
                log(n);
            }
            if let n @ 3.. = dice() {
                let n = n * 100;
                if n > 400 {
                    break;
                }
                continue;
            }
            n += 10;
        }
        n
    }

    fn moves() -> String {
        let (mut text, other) = (String::from("a"), String::from("b"));
        roll('a').await;
        while dice() > 1 {
            drop(log(text));
            let again = roll('b').await;
            text = again.to_string();
        }
        if roll('c').await > 3 {
            drop(other);
            roll('d').await;
            return text;
        }
        text + &other
    }

    fn late_initialisation() -> u32 {
        let value;
        if dice() > 2 {
            value = roll('a').await;
        } else {
            value = 9;
        }
        roll('b').await;
        value
    }

    fn nested_loops_with_labels() -> u32 {
        let mut total = 0;
        'rows: for row in 0..4 {
            'columns: for column in row..=3 {
                let mut tries = 0;
                while roll('a').await > 1 {
                    tries += 1;
                    match dice() {
                        0 => continue 'rows,
                        1 => continue 'columns,
                        2 if tries > 1 => break 'rows,
                        3 => break,
                        _ => total += row * 10 + column,
                    }
                }
                log((row, column, tries));
            }
        }
        total
    }

    fn loops_and_blocks_give_values() -> (u32, String) {
        let found = 'search: loop {
            loop {
                match roll('a').await {
                    0 | 1 => break,
                    5 => break 'search roll('b').await + 50,
                    other => _ = log(other),
                }
            }
            if dice() == 0 {
                break 7;
            }
        };
        let word = 'pick: {
            if roll('c').await < 2 {
                break 'pick "low".to_owned();
            }
            let high = roll('d').await;
            format!("high {high}")
        };
        (found, word)
    }

    fn what_a_for_loop_goes_through(last: u32) -> u32 {
        for (index, word) in vec![(0, "x".to_owned()), (1, "y".into())] {
            log((index, roll('a').await, word));
        }
        for letter in ['p', 'q'] {
            for number in 3..=last {
                log((letter, number, roll('b').await));
            }
        }
        for _ in 0..roll('c').await {
            for _ in u8::MAX - 1..=u8::MAX {
                roll('d').await;
            }
        }
        for count in 1.. {
            if roll('e').await > 3 {
                return count;
            }
        }
        unreachable!()
    }

    fn patterns() -> u32 {
        let mut done = 0;
        while let next @ (Job::Dig(_) | Job::Haul { .. }) = job() {
            done += match next {
                Job::Dig(0) | Job::Rest => continue,
                Job::Dig(depth) if depth > done => depth + roll('a').await,
                Job::Dig(mut depth) => {
                    depth += roll('b').await;
                    roll('c').await * depth
                }
                Job::Haul { from: done, what } => {
                    roll('d').await;
                    log(what).len() as u32 + done
                }
            };
        }
        done + roll('e').await
    }

    fn let_else_and_chains() -> Option<u32> {
        loop {
            let Ok(half) = even(roll('a').await) else {
                if roll('b').await == 0 {
                    return None;
                }
                continue;
            };
            if let Some(less) = roll('c').await.checked_sub(1) && let Ok(more) = even(less) && more < 2 {
                return Some(roll('d').await.checked_sub(2)? + half + less + more);
            } else if roll('e').await > 3 {
                break None;
            }
        }
    }

    fn early_returns() -> Result<u32, String> {
        let half = even(roll('a').await)?;
        give_up_unless!(half < 2);
        for _ in 0..3 {
            let check = |number: u32| -> Result<u32, String> {
                for _ in 0..2 {
                    if number == half {
                        break;
                    }
                    return Ok(even(number)? + half);
                }
                Ok(0)
            };
            log(check(dice())).ok();
            if roll('b').await == 5 {
                return Ok(roll('c').await);
            }
        }
        let result = if dice() > 2 { even(roll('d').await) } else { Err("low".into()) };
        Ok(result? + half)
    }

    fn operands_keep_their_order(left: u32) -> (Pair, Vec<u32>, bool) {
        let mut list = vec![0; 6];
        let mut x = 1;
        list[dice() as usize] += roll('a').await;
        log((dice(), roll('b').await, x, { x += 1; roll('c').await }, x, dice()));
        list.push(dice() * 10 + list[roll('d').await as usize] + roll('e').await);
        log(dice().max(roll('f').await) < roll('g').await);
        log(u32::min(dice(), roll(char::from(b'h' + roll('i').await as u8)).await));
        let pair = Pair { left, right: roll('j').await };
        let both = dice() > 2 && roll('k').await > 2 || roll('l').await > 2;
        (Pair { left: roll('m').await, ..pair }, list, both)
    }

    fn recursion(depth: u32) -> u32 {
        const BASE: u32 = 2;
        fn twice(number: u32) -> u32 {
            number * BASE
        }
        let here = roll('a').await;
        match depth {
            0 | 1 => twice(here),
            _ => here + boxed(recursion(depth - 2)).await * BASE,
        }
    }

    fn borrows_end_before_a_wait() -> usize {
        let words = vec!["one".to_owned(), "three".to_owned()];
        let longest = &words[1];
        let mut letters = longest.chars();
        let length = letters.by_ref().count();
        let pair = Pair { left: roll('a').await, right: 0 };
        let left = std::rc::Rc::new(1);
        log(left);
        roll('b').await;
        log(format!("{}", pair.left));
        length + words.len()
    }
}
