//! Shrinks a picture as its rows arrive, so that the large one is never held.

use fast_image_resize::{
    MulDiv, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x4,
};

use crate::{Fault, damaged};

/// How many rows are narrowed at once.
const STRIP_ROWS: usize = 32;
/// How many rows of the small picture are made at once.
const BAND_ROWS: u32 = 32;
/// How far Lanczos' filter reads on each side, in pixels of the small picture.
const FILTER_REACH: f64 = 3.0;

pub struct Shrinker {
    from: (u32, u32),
    to: (u32, u32),
    has_alpha: bool,
    resizer: Resizer,
    /// Rows of the old width, as RGBA.
    strip: Vec<u8>,
    /// Rows of the new width, from `window_top` of the large picture on.
    window: Vec<u8>,
    window_top: u32,
    small: Vec<u8>,
}

impl Shrinker {
    pub fn new(from: (u32, u32), to: (u32, u32), has_alpha: bool) -> Self {
        let (strip, window, small) = (Vec::new(), Vec::new(), Vec::with_capacity(4 * to.0 as usize * to.1 as usize));
        Self { from, to, has_alpha, resizer: Resizer::new(), strip, window, window_top: 0, small }
    }

    /// Whole rows of grey, grey and alpha, RGB, or four channels.
    pub fn push(&mut self, rows: &[u8], bytes_in_pixel: usize) -> Result<(), Fault> {
        for row in rows.chunks_exact(bytes_in_pixel * self.from.0 as usize) {
            widen(row, bytes_in_pixel, if self.from == self.to { &mut self.small } else { &mut self.strip });
            if self.strip.len() == 4 * STRIP_ROWS * self.from.0 as usize {
                self.narrow_strip()?;
            }
        }
        Ok(())
    }

    /// Four bytes a pixel. It fails where rows are missing.
    pub fn finish(mut self) -> Result<Vec<u8>, Fault> {
        if !self.strip.is_empty() {
            self.narrow_strip()?;
        }
        let mut small = TypedImage::<U8x4>::from_buffer(self.to.0, self.to.1, &mut self.small).map_err(damaged)?;
        if self.has_alpha && self.from != self.to {
            MulDiv::new().divide_alpha_inplace_typed(&mut small).map_err(damaged)?;
        }
        Ok(self.small)
    }

    fn narrow_strip(&mut self) -> Result<(), Fault> {
        let rows = rows_of(&self.strip, self.from.0);
        let mut strip = TypedImage::<U8x4>::from_buffer(self.from.0, rows, &mut self.strip).map_err(damaged)?;
        if self.has_alpha {
            MulDiv::new().multiply_alpha_inplace_typed(&mut strip).map_err(damaged)?;
        }
        let mut narrow = appended(&mut self.window, self.to.0, rows)?;
        self.resizer.resize_typed(&strip, &mut narrow, &ResizeOptions::new().use_alpha(false)).map_err(damaged)?;
        self.strip.clear();
        self.shorten_window()
    }

    /// Makes each band whose rows have all arrived, and forgets the rows that no later band reads.
    fn shorten_window(&mut self) -> Result<(), Fault> {
        let (width, scale) = (self.to.0, f64::from(self.from.1) / f64::from(self.to.1));
        let reach = FILTER_REACH * scale.max(1.0) + 1.0;
        loop {
            let (made, held) = (rows_of(&self.small, width), rows_of(&self.window, width));
            let rows = BAND_ROWS.min(self.to.1 - made);
            let [top, bottom] = [made, made + rows].map(|row| f64::from(row) * scale - f64::from(self.window_top));
            if rows == 0 || (self.window_top + held < self.from.1 && bottom + reach > f64::from(held)) {
                return Ok(());
            }
            let window = TypedImageRef::<U8x4>::from_buffer(width, held, &self.window).map_err(damaged)?;
            // Rounding must not take the band past the last row.
            let height = (bottom - top).min(f64::from(held) - top - 1e-6);
            let options = ResizeOptions::new().use_alpha(false).crop(0.0, top, width.into(), height);
            self.resizer
                .resize_typed(&window, &mut appended(&mut self.small, width, rows)?, &options)
                .map_err(damaged)?;
            let passed = (bottom - reach).max(0.0) as u32;
            self.window.drain(..4 * width as usize * passed as usize);
            self.window_top += passed;
        }
    }
}

fn rows_of(pixels: &[u8], width: u32) -> u32 {
    (pixels.len() / (4 * width as usize)) as u32
}

fn appended(pixels: &mut Vec<u8>, width: u32, rows: u32) -> Result<TypedImage<'_, U8x4>, Fault> {
    let start = pixels.len();
    pixels.resize(start + 4 * width as usize * rows as usize, 0);
    TypedImage::from_buffer(width, rows, &mut pixels[start..]).map_err(damaged)
}

fn widen(row: &[u8], bytes_in_pixel: usize, wide: &mut Vec<u8>) {
    match bytes_in_pixel {
        1 => wide.extend(row.iter().flat_map(|&grey| [grey, grey, grey, 255])),
        2 => wide.extend(row.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha])),
        3 => wide.extend(row.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255])),
        _ => wide.extend(row),
    }
}
