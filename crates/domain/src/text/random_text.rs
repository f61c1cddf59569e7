use jiff::Timestamp;
use rand::{Rng, RngExt};

/// Letters and digits without `0 O 1 l I`, which are misread in print.
const ALPHABET: &[u8; 57] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

pub fn random_text(rng: &mut impl Rng, length: usize) -> String {
    (0..length).map(|_| char::from(ALPHABET[rng.random_range(0..ALPHABET.len())])).collect()
}

/// The time, and then `length` random characters.
pub fn random_text_after(time: Timestamp, rng: &mut impl Rng, length: usize) -> String {
    sortable_time(time) + &random_text(rng, length)
}

/// Eight characters that sort as the time does, to the millisecond.
pub fn sortable_time(time: Timestamp) -> String {
    let milliseconds = time.as_millisecond();
    let base = ALPHABET.len() as i64;
    let digit = |place| ALPHABET[(milliseconds / base.pow(place)).rem_euclid(base) as usize];
    (0..8).rev().map(digit).map(char::from).collect()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn texts_sort_by_their_time_and_differ_within_a_millisecond() {
        let rng = &mut StdRng::seed_from_u64(1);
        let year_4000 = 64_060_588_800_000;
        for _ in 0..1_000 {
            let earlier = rng.random_range(0..year_4000);
            let later = earlier + 10_i64.pow(rng.random_range(0..12));
            let [first, twin, last] = [earlier, earlier, later]
                .map(|time| random_text_after(Timestamp::from_millisecond(time).unwrap(), rng, 12));
            assert!(first < last && twin < last, "{first} and {twin} before {last}");
            assert_ne!(first, twin);
            assert_eq!(first.len(), 20);
        }
    }
}
