//! Context sizes and prices, from the bundled list. What it does not hold stays unknown.

use berth_protocol::Usage;

const LIST: &str = include_str!("../data/models.tsv");

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Facts {
    pub context_tokens: Option<u64>,
    pub sees_images: Option<bool>,
    prices: Option<Prices>,
    /// Past this many input tokens, the whole request is charged at other prices.
    long_prompt: Option<(u64, Prices)>,
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Prices {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Facts {
    /// `name` is `provider:model`.
    pub fn of(name: &str) -> Self {
        let Some(row) = LIST.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')) else {
            return Self::default();
        };
        let mut cells = row.split('\t');
        let mut next = || cells.next().filter(|cell| !cell.is_empty());
        Self {
            context_tokens: next().and_then(|cell| cell.parse().ok()),
            sees_images: next().map(|cell| cell == "yes"),
            prices: next().and_then(Prices::parse),
            long_prompt: next().and_then(|cell| cell.parse().ok()).zip(next().and_then(Prices::parse)),
        }
    }

    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        if usage.input_tokens == 0 {
            return None;
        }
        let prices = match self.long_prompt {
            Some((above, prices)) if usage.input_tokens > above => prices,
            _ => self.prices?,
        };
        let uncached = usage
            .input_tokens
            .saturating_sub(usage.cache_read_tokens)
            .saturating_sub(usage.cache_write_tokens);
        let millionths = uncached as f64 * prices.input
            + usage.output_tokens as f64 * prices.output
            + usage.cache_read_tokens as f64 * prices.cache_read
            + usage.cache_write_tokens as f64 * prices.cache_write;
        Some(millionths / 1e6)
    }
}

impl Prices {
    fn parse(cell: &str) -> Option<Self> {
        let mut numbers = cell.split(' ').map(|number| number.parse().ok());
        let mut next = || numbers.next().flatten();
        Some(Self { input: next()?, output: next()?, cache_read: next()?, cache_write: next()? })
    }
}

/// DeepSeek charges its listed prices on weekdays at 01-04 and 06-10 UTC, and half at other times.
pub(crate) fn is_off_peak(unix_ms: u64) -> bool {
    let hours = unix_ms / 3_600_000;
    let days_since_monday = (hours / 24 + 3) % 7;
    days_since_monday >= 5 || !matches!(hours % 24, 1..4 | 6..10)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(input_tokens: u64, cache_read_tokens: u64, output_tokens: u64) -> Usage {
        Usage { input_tokens, cache_read_tokens, output_tokens, ..Usage::default() }
    }

    #[test]
    fn cached_tokens_and_long_prompts_have_their_own_prices() {
        let facts = Facts {
            prices: Prices::parse("2 10 0.5 3"),
            long_prompt: Prices::parse("4 20 1 6").map(|prices| (1_000_000, prices)),
            ..Facts::default()
        };
        assert_eq!(facts.cost(&usage(1_000_000, 500_000, 100_000)), Some(2.25));
        assert_eq!(facts.cost(&usage(2_000_000, 0, 0)), Some(8.0));
        assert_eq!(facts.cost(&usage(0, 0, 0)), None, "a provider that reports no usage is not free");
    }

    #[test]
    fn only_a_whole_name_is_known() {
        assert_eq!(Facts::of("deepseek:deepseek-v4-pro").sees_images, Some(false));
        assert!(Facts::of("deepseek:deepseek-flash").prices.is_some());
        assert!(Facts::of("openai:gpt-6.2-sol").long_prompt.is_some());
        assert_eq!(Facts::of("deepseek:deepseek-fla"), Facts::default());
    }

    #[test]
    fn peak_hours_are_on_weekdays() {
        // 1970-01-01 was a Thursday.
        let at = |day: u64, hour: u64| is_off_peak((day * 24 + hour) * 3_600_000);
        assert_eq!([at(0, 0), at(0, 1), at(0, 4), at(1, 9), at(1, 10)], [true, false, true, false, true]);
        assert_eq!([at(2, 2), at(3, 2), at(4, 2)], [true, true, false]);
    }
}
