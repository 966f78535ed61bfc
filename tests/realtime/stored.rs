//! The components as they stand in saves, which later releases must still read.

use hecs_desk::Error;
use hecs_desk::Time;
use hecs_desk::motion::Motion;
use hecs_desk::realtime::Load;
use hecs_desk::sampling::Sampling;

type Stored = (Motion<2>, [Sampling; 4], Load);

const FIXTURE: &str = include_str!("components.json");

#[test]
fn the_fixture_is_read_and_survives_a_binary_round_trip() -> Result<(), Error> {
    let expected: Stored = (
        Motion::new(Time::from_secs(1), [1.0, 2.0], [3.0, 4.0]).with_acceleration([0.0, -9.8]),
        [
            Sampling::fixed(60.0)?.sheddable(4),
            Sampling::by_speed((1.0, 5.0), (9.0, 60.0))?,
            Sampling::position_error(0.5)?.with_limits(2.0, 240.0)?,
            Sampling::by_distance((1.0, 60.0), (9.0, 5.0))?,
        ],
        Load::from_level(2),
    );
    assert_eq!(serde_json::from_str::<Stored>(FIXTURE).unwrap(), expected);
    let bytes = postcard::to_stdvec(&expected).unwrap();
    assert_eq!(postcard::from_bytes::<Stored>(&bytes).unwrap(), expected);
    Ok(())
}

#[test]
fn an_edited_save_is_refused_with_the_cause() {
    for (from, to, cause) in [
        ("[3.0, 4.0]", "[3.0]", "has 1 numbers instead of 2"),
        ("\"Fixed\": 60.0", "\"Fixed\": 0.0", "sampling rate of 0"),
        ("240.0", "1.0", "lower sampling rate, 2, is above"),
    ] {
        let error = serde_json::from_str::<Stored>(&FIXTURE.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
