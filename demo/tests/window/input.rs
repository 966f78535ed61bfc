//! Clicks and keys. Things are found in a picture by their colour, so that the layout is free to change.

use image::RgbImage;

use crate::desktop::{Desktop, count, is_ball_at_rest};

/// The middle of all the squares that reach so far from their centres, and are wholly of one colour. It
/// looks only in the world's part of the window.
fn find(picture: &RgbImage, reach: u32, test: fn([u8; 3]) -> bool) -> (u32, u32) {
    let (mut sum, mut found) = ((0, 0), 0);
    for y in (reach..picture.height() * 2 / 3).step_by(2) {
        for x in (reach..picture.width() * 2 / 3).step_by(2) {
            let square = (x - reach..x + reach, y - reach..y + reach);
            if test(picture.get_pixel(x, y).0)
                && count(picture, square, test) as u32 == 4 * reach * reach
            {
                (sum, found) = ((sum.0 + x, sum.1 + y), found + 1);
            }
        }
    }
    assert!(found > 0, "it is not in the picture");
    (sum.0 / found, sum.1 / found)
}

const ONE_BALL_AT_REST: &str = "--load rest";

#[test]
fn at_another_pixel_ratio_the_layout_is_the_same_and_a_click_with_shift_selects_a_ball_without_a_kick()
 {
    let Some(mut desktop) = Desktop::new() else {
        return;
    };
    let at_rest = desktop.headless(r#"--objects 1 --save rest --at 0 "send 2 Fan false""#);
    let mut at_ratio_1 = None;
    for ratio in [1.0, 1.25] {
        desktop.pixel_ratio = ratio;
        let scaled = |points: f32| (points * ratio) as u32;
        let (_, before) = desktop.play(ONE_BALL_AT_REST, "frame");
        assert_eq!(before.dimensions(), (scaled(1280.0), scaled(800.0)));
        let (x, y) = find(&before, scaled(2.0), is_ball_at_rest);
        let (usual_x, usual_y) = *at_ratio_1.get_or_insert((x, y));
        let off = x.abs_diff(scaled(usual_x as f32)) + y.abs_diff(scaled(usual_y as f32));
        assert!(off < scaled(8.0), "{x} {y} at {ratio}");
        if ratio == 1.0 {
            continue;
        }

        let look =
            format!("xdotool keydown shift mousemove {x} {y} click 1 sleep 1 keyup shift; frame");
        let (summary, after) = desktop.play(ONE_BALL_AT_REST, &look);
        assert_eq!(summary["world_events"], at_rest["world_events"]);
        // It gets a yellow ring.
        let around = (x - scaled(24.0)..x + scaled(24.0), y - scaled(24.0)..y);
        let ring = |picture| {
            count(picture, around.clone(), |pixel| {
                pixel[0] > 200 && pixel[2] < 120
            })
        };
        assert!(ring(&after) > ring(&before) + 20, "no selection at {ratio}");
    }
}

#[test]
fn after_a_tab_and_a_step_keys_and_commands_still_act_at_once() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    let script = r#"
        keys Tab; keys period; keys l
        keys grave; xdotool type "spawn 5"; keys Return"#;
    let (summary, _) = desktop.play(r#"--objects 20 --at 0 "speed 0""#, script);
    assert!(summary["simulated_seconds"].as_f64() < Some(0.4));
    assert_eq!(summary["loop"], "continuous");
    assert_eq!(summary["balls"], 25);
}

#[test]
fn a_message_fades_while_paused() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    let is_error = |pixel: [u8; 3]| pixel[0] > 200 && pixel[1] < pixel[2] && pixel[2] < 120;
    // There is no entity 99. The scene has nothing red of its own.
    let start = r#"queues --at 0 "speed 0""#;
    let fail = r#"keys grave; xdotool type "send 99 Read"; keys Return; keys Escape"#;
    let red = |script: &str| count(&desktop.play(start, script).1, (0..640, 400..800), is_error);
    assert!(red(fail) > 20);
    assert_eq!(red(&format!("{fail}; sleep 5")), 0);
}

#[test]
fn a_restart_keeps_the_player_s_game_and_a_new_game_keeps_the_quick_save() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    // The built-in player builds within a second, so a valley without towers is the user's.
    let (restarted, _) = desktop.play("defence", "keys Return; keys ctrl+r; sleep 2; frame");
    assert_eq!(restarted["towers"], 0);
    let script = "sleep 2; frame; xdotool key Return; sleep 1; xdotool key ctrl+l";
    let (loaded, _) = desktop.play("defence", script);
    assert!(loaded["towers"].as_u64() > Some(0));
}
