//! Long-run averages against theory, each within a 99.9% interval that is narrower than 3%.

use hecs_desk::queueing::rand_distr::Gamma;
use hecs_desk::queueing::{
    Discipline, EXIT, Model, Preempt, Replications, Report, Route, Source, Station, Times, Until,
};

fn replicate(model: Model, seconds: f64) -> Replications {
    let runs = model
        .warm_up(seconds / 50.0)
        .replicate(24, Until::time(seconds));
    runs.unwrap().confidence(0.999)
}

#[track_caller]
fn check(runs: &Replications, theory: f64, figure: impl Fn(&Report) -> f64) {
    let interval = runs.interval(figure);
    assert!(
        interval.contains(theory),
        "{theory} is outside {interval:.5}"
    );
    assert!(
        interval.half_width < 0.03 * theory,
        "{interval:.5} is too wide"
    );
}

/// Poisson arrivals at one station, which must be called "s".
fn open(rate: f64, station: Station) -> Model {
    Model::new()
        .source(Source::new("in", Times::rate(rate)).to("s"))
        .station(station)
}

/// Two classes, each arriving at 0.25.
fn two_classes(station: Station) -> Model {
    let high = Source::new("high", Times::rate(0.25)).class("high").to("s");
    open(0.25, station).class("high", 1).source(high)
}

fn stay(report: &Report, class: &str) -> f64 {
    report["s"].class(class).unwrap().stay.mean
}

/// The stationary distribution of a birth-and-death chain on `0..=last`.
fn chain(last: usize, birth: impl Fn(f64) -> f64, death: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut weights = vec![1.0];
    for n in 0..last {
        weights.push(weights[n] * birth(n as f64) / death(n as f64 + 1.0));
    }
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

fn mean(chain: &[f64], of: impl Fn(f64) -> f64) -> f64 {
    (0..).zip(chain).map(|(n, p)| of(f64::from(n)) * p).sum()
}

#[test]
fn two_servers_match_erlangs_delay_formula() {
    let runs = replicate(
        open(7.5, Station::new("s", Times::rate(5.0)).servers(2)),
        20_000.0,
    );
    // At a load ρ of 0.75, these are 2ρ³ / (1 - ρ²) and 0.2 / (1 - ρ²).
    check(&runs, 27.0 / 14.0, |r| r["s"].queue);
    check(&runs, 16.0 / 35.0, |r| r["s"].stay.mean);
}

#[test]
fn fixed_service_matches_pollaczek_and_khinchine() {
    let runs = replicate(open(0.8, Station::new("s", 1.0)), 100_000.0);
    check(&runs, 2.0, |r| r["s"].wait.mean);
    check(&runs, 1.6, |r| r["s"].queue);
}

/// Bolch, Greiner, de Meer and Trivedi, Queueing Networks and Markov Chains, example 7.4.
#[test]
fn an_open_network_matches_jacksons_theorem() {
    let model = Model::new()
        .source(Source::new("in", Times::rate(4.0)).to("4"))
        .station(Station::new("1", Times::exponential(0.04)).to([("2", 0.5), ("3", 0.5)]))
        .station(Station::new("2", Times::exponential(0.03)).to("1"))
        .station(Station::new("3", Times::exponential(0.06)).to([("1", 0.6), (EXIT, 0.4)]))
        .station(Station::new("4", Times::exponential(0.05)).to("1"));
    let runs = replicate(model, 12_000.0);
    for (name, utilisation, present) in [
        ("1", 0.8, 4.0),
        ("2", 0.3, 0.429),
        ("3", 0.6, 1.5),
        ("4", 0.2, 0.25),
    ] {
        check(&runs, utilisation, |r| r[name].utilisation);
        check(&runs, present, |r| r[name].present);
    }
}

/// The same book, example 8.3.
#[test]
fn a_closed_network_matches_mean_value_analysis() {
    let routes = [("1", 0.3), ("2", 0.4), ("3", 0.2), ("4", 0.1)];
    let model = Model::new()
        .source(Source::population("jobs", 6).to("1"))
        .station(Station::new("1", Times::exponential(0.02)).to(routes))
        .station(Station::new("2", Times::exponential(0.2)).to("1"))
        .station(Station::new("3", Times::exponential(0.4)).to("1"))
        .station(Station::new("4", Times::exponential(0.6)).to("1"));
    let runs = replicate(model, 6_000.0);
    let expected = [
        ("1", 9.920, 0.244),
        ("2", 3.968, 2.261),
        ("3", 1.984, 2.261),
        ("4", 0.992, 1.234),
    ];
    for (name, throughput, present) in expected {
        check(&runs, throughput, |r| r[name].throughput);
        check(&runs, present, |r| r[name].present);
    }
}

#[test]
fn the_percentiles_of_the_stay_at_one_server_are_exponential() {
    let runs = replicate(open(0.5, Station::new("s", Times::rate(1.0))), 30_000.0);
    check(&runs, 2.0 * 2.0_f64.ln(), |r| r["s"].stay.p50);
    check(&runs, 2.0 * 20.0_f64.ln(), |r| r["s"].stay.p95);
    check(&runs, 2.0, |r| r["s"].stay.deviation);
}

/// The mean wait is that of first come; the second moment is larger by 1 / (1 - load).
#[test]
fn last_come_keeps_the_mean_wait_and_widens_its_spread() {
    let runs = replicate(
        open(0.5, Station::new("s", 1.0).discipline(Discipline::LastCome)),
        90_000.0,
    );
    let first_come_square = 2.0 * 0.5 * 0.5 + 0.5 / (3.0 * 0.5);
    check(&runs, 0.5, |r| r["s"].wait.mean);
    check(&runs, f64::sqrt(first_come_square / 0.5 - 0.25), |r| {
        r["s"].wait.deviation
    });
}

/// Both give 1 / (1 - load) for any service of mean 1. First come would give 1.5 here.
#[test]
fn sharing_and_pre_emptive_last_come_are_insensitive_to_the_service_law() {
    let station = |discipline| Station::new("s", 1.0).discipline(discipline);
    for station in [
        station(Discipline::Sharing),
        station(Discipline::LastCome).preempt(Preempt::Resume),
    ] {
        let runs = replicate(open(0.5, station), 20_000.0);
        check(&runs, 2.0, |r| r["s"].stay.mean);
        check(&runs, 0.5, |r| r["s"].utilisation);
    }
}

#[test]
fn two_shared_processors_hold_as_many_as_two_exponential_servers() {
    let station = Station::new("s", Times::uniform(0.0, 2.0))
        .servers(2)
        .discipline(Discipline::Sharing);
    check(&replicate(open(1.0, station), 10_000.0), 4.0 / 3.0, |r| {
        r["s"].present
    });
}

#[test]
fn priorities_match_cobhams_formula() {
    let station = Station::new("s", Times::rate(1.0)).discipline(Discipline::Priority);
    let runs = replicate(two_classes(station), 30_000.0);
    check(&runs, 1.0 + 0.5 / 0.75, |r| stay(r, "high"));
    check(&runs, 1.0 + 0.5 / (0.75 * 0.5), |r| stay(r, "default"));
}

/// An exponential service has no memory, so drawing it anew is as good as resuming it.
#[test]
fn pre_emptive_priorities_hide_the_low_class_from_the_high() {
    for policy in [Preempt::Resume, Preempt::Redraw] {
        let runs = replicate(
            two_classes(Station::new("s", Times::rate(1.0)).preempt(policy)),
            30_000.0,
        );
        check(&runs, 1.0 / 0.75, |r| stay(r, "high"));
        check(&runs, 1.0 / (0.75 * 0.5), |r| stay(r, "default"));
    }
}

#[test]
fn a_station_without_a_room_loses_what_erlangs_loss_formula_says() {
    let station = Station::new("s", Gamma::new(2.0, 0.5).unwrap())
        .servers(3)
        .room(0);
    let loss = (8.0 / 6.0) / (1.0 + 2.0 + 2.0 + 8.0 / 6.0);
    check(&replicate(open(2.0, station), 4_000.0), loss, |r| {
        r["s"].full as f64 / r["s"].arrivals as f64
    });
}

#[test]
fn unlimited_servers_hold_the_offered_load() {
    let station = Station::new("s", Times::choice([1.0, 2.0, 6.0])).unlimited();
    check(&replicate(open(4.0, station), 1_000.0), 12.0, |r| {
        r["s"].present
    });
}

#[test]
fn reneging_matches_erlang_a() {
    let station = Station::new("s", Times::rate(1.0))
        .servers(2)
        .patience(Times::rate(0.5));
    let runs = replicate(open(3.0, station), 4_000.0);
    let waiting = |n: f64| (n - 2.0).max(0.0);
    let queue = mean(
        &chain(100, |_| 3.0, |n| n.min(2.0) + 0.5 * waiting(n)),
        waiting,
    );
    check(&runs, queue, |r| r["s"].queue);
    check(&runs, 0.5 * queue / 3.0, |r| {
        r["s"].reneged as f64 / r["s"].arrivals as f64
    });
}

#[test]
fn balking_matches_its_chain() {
    let station = Station::new("s", Times::rate(1.0)).balking([0.25, 0.5, 1.0]);
    let joins = |n: f64| 2.0 * [1.0, 0.75, 0.5][n as usize];
    let present = mean(&chain(3, joins, |_| 1.0), |n| n);
    check(&replicate(open(2.0, station), 3_000.0), present, |r| {
        r["s"].present
    });
}

/// Two servers of rate 1 with nothing between them and work always at hand pass 2/3 a second.
#[test]
fn blocking_slows_a_line_as_hunt_found() {
    let model = Model::new()
        .source(Source::population("parts", 5).to("first"))
        .station(Station::new("first", Times::rate(1.0)).to("second"))
        .station(
            Station::new("second", Times::rate(1.0))
                .room(0)
                .blocking()
                .to("first"),
        );
    let runs = replicate(model, 6_000.0);
    check(&runs, 2.0 / 3.0, |r| r["second"].throughput);
    check(&runs, 1.0 / 3.0, |r| r["first"].blocked);
}

/// White and Christie's queue: breakdowns at any time, and services that resume.
#[test]
fn breakdowns_lengthen_the_queue_as_theory_says() {
    let (arrival, failure, repair) = (0.4, 0.25, 1.0);
    let station =
        Station::new("s", Times::rate(1.0)).breakdowns(Times::rate(failure), Times::rate(repair));
    let runs = replicate(open(arrival, station), 70_000.0);
    let down = failure / (failure + repair);
    let present = arrival * (1.0 + down / (failure + repair)) / (1.0 - down - arrival);
    check(&runs, down, |r| r["s"].down);
    check(&runs, present, |r| r["s"].present);
}

/// With no waiting rooms, choosing the shortest queue makes one loss system of two.
#[test]
fn the_shortest_queue_finds_a_free_server() {
    let model = Model::new()
        .source(Source::new("in", Times::rate(1.0)).to(Route::shortest(["a", "b"])))
        .station(Station::new("a", Times::rate(1.0)).room(0))
        .station(Station::new("b", Times::rate(1.0)).room(0));
    check(&replicate(model, 8_000.0), 0.2, |r| {
        r.network.lost as f64 / r.network.arrivals as f64
    });
}

#[test]
fn exponential_times_have_their_far_tail() {
    let model = open(1.0, Station::new("s", Times::exponential(1.0)).unlimited());
    check(&replicate(model, 60_000.0), 5_000.0_f64.ln(), |r| {
        r["s"].stay.percentile(99.98)
    });
}
