//! The memory that libwebp takes for lossless data, read from the start of that data.
//!
//! Dimensions do not tell it: a small file can ask for 65,536 groups of code tables.

/// The most that libwebp sets aside for one group.
const GROUP_BYTES: u64 = 21_000;
const LITERALS: usize = 256;
const LENGTH_SYMBOLS: usize = 24;
const DISTANCE_SYMBOLS: usize = 40;
const LENGTH_CODE_ORDER: [usize; 19] = [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

struct Stream<'a> {
    bytes: &'a [u8],
    bits_read: usize,
    /// Of the pictures that were passed.
    pixels: u64,
}

/// A canonical prefix code.
struct Code {
    /// How many codes there are of each length.
    counts: [usize; 16],
    symbols: Vec<usize>,
}

/// `bytes` begin after the dimensions. Any pixel may be copied later, so all are held.
pub fn memory_needed(bytes: &[u8], (width, height): (u32, u32)) -> Option<u64> {
    let (mut stream, mut width, height) = (Stream { bytes, bits_read: 0, pixels: 0 }, width as usize, height as usize);
    let mut is_used = [false; 4];
    while stream.number(1)? == 1 {
        match stream.number(2)? {
            transform if std::mem::replace(&mut is_used[transform], true) => return None,
            0 | 1 => _ = stream.pass_block_picture(width, height)?,
            2 => {}
            _ => {
                let colours = stream.number(8)? + 1;
                stream.pass_picture(colours)?;
                // A small palette packs several pixels into one.
                width = width.div_ceil(1 << [16, 4, 2].iter().filter(|&&most| colours <= most).count());
            }
        }
    }
    stream.cache_symbols()?;
    let last_group = if stream.number(1)? == 1 { stream.pass_block_picture(width, height)? } else { 0 };
    Some(4 * (stream.pixels + (width * height) as u64) + GROUP_BYTES * (last_group as u64 + 1))
}

impl Stream<'_> {
    /// A picture with one pixel for each block of the real one.
    fn pass_block_picture(&mut self, width: usize, height: usize) -> Option<usize> {
        let side = 4 << self.number(3)?;
        self.pass_picture(width.div_ceil(side) * height.div_ceil(side))
    }

    /// Gives the highest pair of red and green, which is how a block names its group.
    fn pass_picture(&mut self, pixels: usize) -> Option<usize> {
        let green_symbols = LITERALS + LENGTH_SYMBOLS + self.cache_symbols()?;
        let [green, red, blue, alpha, distance] =
            [green_symbols, LITERALS, LITERALS, LITERALS, DISTANCE_SYMBOLS].map(|symbols| self.code(symbols));
        let (green, red, blue, alpha, distance) = (green?, red?, blue?, alpha?, distance?);
        let (mut passed, mut highest) = (0, 0);
        while passed < pixels {
            let symbol = self.symbol(&green)?;
            passed += 1;
            if symbol < LITERALS {
                highest = highest.max(self.symbol(&red)? << 8 | symbol);
                self.symbol(&blue).and(self.symbol(&alpha))?;
            } else if symbol < LITERALS + LENGTH_SYMBOLS {
                passed += self.with_extra_bits(symbol - LITERALS)?;
                self.symbol(&distance).and_then(|symbol| self.with_extra_bits(symbol))?;
            }
        }
        self.pixels += pixels as u64;
        Some(highest)
    }

    fn cache_symbols(&mut self) -> Option<usize> {
        Some(if self.number(1)? == 1 { 1 << self.number(4)? } else { 0 })
    }

    /// One less than the length or distance that `symbol` begins.
    fn with_extra_bits(&mut self, symbol: usize) -> Option<usize> {
        if symbol < 4 {
            return Some(symbol);
        }
        let bits = (symbol - 2) / 2;
        Some(((2 + symbol % 2) << bits) + self.number(bits)?)
    }

    fn code(&mut self, symbols: usize) -> Option<Code> {
        let mut lengths = vec![0; symbols];
        if self.number(1)? == 0 {
            return self.read_lengths(&mut lengths).map(|()| Code::of(&lengths));
        }
        let (has_second, first_bits) = (self.number(1)? == 1, 1 + 7 * self.number(1)?);
        for bits in [first_bits].into_iter().chain(has_second.then_some(8)) {
            if let Some(length) = lengths.get_mut(self.number(bits)?) {
                *length = 1;
            }
        }
        Some(Code::of(&lengths))
    }

    fn read_lengths(&mut self, mut unread: &mut [usize]) -> Option<()> {
        let mut own_lengths = [0; LENGTH_CODE_ORDER.len()];
        for symbol in &LENGTH_CODE_ORDER[..4 + self.number(4)?] {
            own_lengths[*symbol] = self.number(3)?;
        }
        let (code, mut previous, mut entries) = (Code::of(&own_lengths), 8, unread.len());
        if self.number(1)? == 1 {
            let bits = 2 + 2 * self.number(3)?;
            entries = 2 + self.number(bits)?;
        }
        while entries > 0 && !unread.is_empty() {
            let (length, times) = match self.symbol(&code)? {
                16 => (previous, 3 + self.number(2)?),
                17 => (0, 3 + self.number(3)?),
                18 => (0, 11 + self.number(7)?),
                length => (length, 1),
            };
            unread.split_off_mut(..times)?.fill(length);
            (previous, entries) = (if length > 0 { length } else { previous }, entries - 1);
        }
        Some(())
    }

    fn symbol(&mut self, code: &Code) -> Option<usize> {
        if let [only] = code.symbols[..] {
            return Some(only);
        }
        let (mut offset, mut shorter) = (0, 0);
        for &count in &code.counts[1..] {
            offset = 2 * offset + self.number(1)?;
            if offset < count {
                return code.symbols.get(shorter + offset).copied();
            }
            (offset, shorter) = (offset - count, shorter + count);
        }
        None
    }

    fn number(&mut self, bits: usize) -> Option<usize> {
        let start = self.bits_read;
        self.bits_read += bits;
        (start..start + bits)
            .rev()
            .try_fold(0, |number, at| Some(number << 1 | usize::from(self.bytes.get(at / 8)? >> (at % 8) & 1)))
    }
}

impl Code {
    fn of(lengths: &[usize]) -> Self {
        let mut symbols = Vec::from_iter((0..lengths.len()).filter(|&symbol| lengths[symbol] > 0));
        symbols.sort_by_key(|&symbol| lengths[symbol]);
        Self { counts: std::array::from_fn(|length| lengths.iter().filter(|&&own| own == length).count()), symbols }
    }
}
