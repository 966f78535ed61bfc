//! The stored form of a `Network`, apart from any save file.

use hecs_desk::queueing::Network;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/queueing/fixtures/{name}")).unwrap()
}

#[test]
fn stored_networks_are_read_whole_and_written_again_byte_for_byte() {
    for name in ["depot-v1", "distributions-v1"] {
        let (json, binary) = (
            fixture(&format!("{name}.json")),
            fixture(&format!("{name}.bin")),
        );
        let sorted: serde_json::Value = serde_json::from_slice(&json).unwrap();
        // In a save, other values follow a network.
        let followed = [&binary[..], &[7]].concat();
        let (first, next): (Network, u8) = postcard::from_bytes(&followed).unwrap();
        assert_eq!(next, 7);
        let others = [
            serde_json::from_slice(&json),
            serde_json::from_value(sorted),
        ];
        for network in others.map(Result::unwrap).into_iter().chain([first]) {
            assert!(
                serde_json::to_vec(&network).unwrap() == json.trim_ascii_end(),
                "{name}"
            );
            assert!(postcard::to_stdvec(&network).unwrap() == binary, "{name}");
        }
    }
}
