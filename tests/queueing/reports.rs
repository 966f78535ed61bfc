//! Statistics, streams, replications and their export.

use hecs_desk::queueing::rand_distr::{Exp, Poisson};
use hecs_desk::queueing::{Model, Report, Source, Station, Times, Until};

use crate::rig::{assert_close, at};

fn random() -> Model {
    Model::new()
        .source(Source::new("in", Times::rate(0.5)).to("s"))
        .station(Station::new("s", Exp::new(1.0).unwrap()))
}

/// Waits of 0, 1 and 2 s, and one loss.
fn small(name: &str, class: &str) -> Report {
    let model = Model::new()
        .records()
        .source(Source::at("in", [0.0, 1.0, 2.0, 2.5]).class(class).to(name))
        .station(Station::new(name, 2.0).room(1));
    model.run(Until::time(8.0)).unwrap()
}

#[test]
fn the_warm_up_is_left_out_of_every_figure() {
    let model = at(&[0.0, 0.0, 0.0, 12.0], Station::new("s", 4.0)).warm_up(10.0);
    let report = model.run(Until::time(20.0)).unwrap();
    assert_eq!(
        (report.from, report["s"].arrivals, report["s"].served),
        (10.0, 1, 2)
    );
    assert_eq!((report["s"].longest_queue, report["s"].wait.mean), (0, 4.0));
    assert_close(report["s"].utilisation, 0.6);
    assert_close(report.network.present, 0.6);
    assert_eq!(model.run(Until::clients(1)).unwrap().to, 12.0);
}

#[test]
fn a_run_ends_at_whichever_comes_first() {
    let model = Model::new()
        .source(Source::new("in", 1.0).limit(5).to("s"))
        .station(Station::new("s", 0.5));
    let end = |until: Until| model.run(until).unwrap().to;
    assert_eq!(end(Until::clients(3)), 3.5);
    assert_eq!(end(Until::clients(9)), 5.5);
    assert_eq!(end(Until::time(9.0)), 9.0);
    assert_eq!(end(Until::empty().or_time(2.2)), 2.2);
    assert_eq!(end(Until::empty().or_time(9.0)), 5.5);
}

#[test]
fn percentiles_are_within_their_stated_error_of_the_records() {
    let report = random().records().run(Until::clients(10_000)).unwrap();
    let mut waits: Vec<f64> = report.records.iter().map(|it| it.waited).collect();
    waits.sort_by(f64::total_cmp);
    for percent in 1..=100 {
        let (exact, found) = (
            waits[percent * 100 - 1],
            report["s"].wait.percentile(percent as f64),
        );
        assert!(
            (found - exact).abs() <= 0.008 * exact,
            "{percent}%: {found} is not {exact}"
        );
    }
}

#[test]
fn changing_one_part_leaves_the_draws_of_the_others_alone() {
    let times = |model: Model| {
        let records = model.records().run(Until::time(200.0)).unwrap().records;
        let here = records.iter().filter(|it| it.station == "s");
        here.map(|it| (it.arrived, it.departed)).collect::<Vec<_>>()
    };
    let other = Station::new("other", Times::custom(Poisson::new(1.0).unwrap()));
    let more = Source::new("more", Times::rate(0.3)).class("extra");
    let larger = Model::new()
        .station(other)
        .source(more.to("other"))
        .source(Source::new("in", Times::rate(0.5)).to("s"))
        .station(Station::new("s", Exp::new(1.0).unwrap()).to("other"));
    assert!(times(random()).len() > 50);
    assert_eq!(times(random()), times(larger));
    assert_ne!(times(random()), times(random().seed(1)));
}

#[test]
fn replications_differ_from_each_other_but_not_with_the_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| random().replicate(9, Until::clients(500)))
            .unwrap()
    };
    let runs = on(1);
    assert_eq!(runs, on(4));
    assert_ne!(runs.reports()[0], runs.reports()[1]);
    assert_eq!(
        runs.reports()[0],
        random().run(Until::clients(500)).unwrap()
    );
}

#[test]
fn an_interval_is_students() {
    let mut values = [1.0, 2.0, 3.0, 4.0, 5.0].into_iter();
    let interval = random()
        .replicate(5, Until::clients(1))
        .unwrap()
        .interval(|_| values.next().unwrap());
    // The tables give 2.776 for four degrees of freedom.
    assert!((interval.half_width - 2.776 * 0.5_f64.sqrt()).abs() < 1e-3);
    assert_eq!(
        format!("{interval} | {interval:>13.2}"),
        "3.0 ± 2.0 |   3.00 ± 1.96"
    );
}

#[test]
fn a_report_prints_as_a_table() {
    let expected = "\
From 0 s to 8 s

station    served  lost  throughput  utilisation   queue  present   wait  wait p95   stay  stay p95
till            3     1      0.3750       0.7500  0.3750    1.125  1.000     2.000  3.000     4.000
(network)       3     1      0.3750            -       -    1.125      -         -  3.000     4.000

station  full
till        1";
    assert_eq!(small("till", "default").to_string(), expected);
}

#[test]
fn csv_and_json_hold_the_figures() {
    let report = small("till", "default");
    let text = report.to_csv();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let row: std::collections::BTreeMap<String, String> =
        reader.deserialize().next().unwrap().unwrap();
    let cells = [
        "name",
        "served",
        "utilisation",
        "wait_mean",
        "stay_max",
        "level",
    ]
    .map(|name| &*row[name]);
    assert_eq!(cells, ["till", "3", "0.75", "1", "4", ""]);
    assert_eq!(
        report.records_to_csv().lines().nth(2),
        Some("4,default,till,2.5,0,2.5,full")
    );

    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(
        (&json["version"], &json["stations"][0]["wait"]["mean"]),
        (&1.into(), &1.0.into())
    );
    assert_eq!(json["records"][1]["outcome"], "full");
}

#[test]
fn replications_export_their_intervals() {
    let runs = random().replicate(4, Until::clients(200)).unwrap();
    let interval = runs.interval(|report| report["s"].queue);
    assert!(
        runs.to_csv()
            .contains(&format!(",{},{},", interval.mean, interval.half_width))
    );
    assert!(runs.to_string().contains(&interval.to_string()));
    let json: serde_json::Value = serde_json::from_str(&runs.to_json()).unwrap();
    assert_eq!(
        json["intervals"][0]["figures"]["queue"]["half_width"],
        interval.half_width
    );
}

#[test]
fn names_stay_text() {
    let formulas =
        ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"].map(|name| (name, format!("'{name}")));
    let others = ["a,\"b\"\nc", "café-bar"].map(|name| (name, name.to_owned()));
    for (name, cell) in formulas.into_iter().chain(others) {
        let report = small(name, name);
        for text in [report.to_csv(), report.records_to_csv()] {
            let row = csv::Reader::from_reader(text.as_bytes())
                .records()
                .nth(1)
                .unwrap()
                .unwrap();
            assert_eq!((&row[1], &row[2]), (&*cell, &*cell));
        }
        assert_eq!(report.to_string().lines().count(), 8);
    }
}
