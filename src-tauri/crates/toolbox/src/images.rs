//! An image stays in the history, so one that a provider refuses would fail every later request.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};

use crate::ToolError;

const MAX_INPUT_MEGABYTES: usize = 32;
const MAX_INPUT_MEGAPIXELS: u64 = 64;
/// Providers scale down anything longer than about this themselves.
const MAX_SIDE: u32 = 1568;
const MAX_BYTES: usize = 1 << 20;
const JPEG_QUALITY: u8 = 80;

/// Whether the bytes begin as an image that [`fit_image`] reads.
pub fn is_image(bytes: &[u8]) -> bool {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    matches!(image::guess_format(bytes), Ok(Png | Jpeg | Gif | WebP))
}

/// The media type and bytes of a PNG or JPEG that every provider accepts. Decoding takes a while, so async
/// callers use `spawn_blocking`.
pub fn fit_image(bytes: &[u8]) -> Result<(&'static str, Vec<u8>), ToolError> {
    let too_large =
        ToolError::ImageTooLarge { megabytes: MAX_INPUT_MEGABYTES, megapixels: MAX_INPUT_MEGAPIXELS };
    if bytes.len() > MAX_INPUT_MEGABYTES << 20 {
        return Err(too_large);
    }
    let format = image::guess_format(bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_INPUT_MEGAPIXELS * 1_000_000 {
        return Err(too_large);
    }
    let orientation = decoder.orientation()?;
    // Decoded even when it fits, to find out that it is broken before a provider does.
    let mut image = DynamicImage::from_decoder(decoder)?;

    let is_portable = matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
    if width.max(height) > MAX_SIDE {
        image = image.thumbnail(MAX_SIDE, MAX_SIDE);
    } else if is_portable && bytes.len() <= MAX_BYTES && orientation == Orientation::NoTransforms {
        return Ok((format.to_mime_type(), bytes.to_vec()));
    }
    image.apply_orientation(orientation);

    // PNG keeps the small print of a screenshot sharp.
    if format != ImageFormat::Jpeg {
        let mut png = Vec::new();
        image.write_to(Cursor::new(&mut png), ImageFormat::Png)?;
        if png.len() <= MAX_BYTES {
            return Ok((ImageFormat::Png.to_mime_type(), png));
        }
    }
    loop {
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&on_white(&image))?;
        if jpeg.len() <= MAX_BYTES {
            return Ok((ImageFormat::Jpeg.to_mime_type(), jpeg));
        }
        let side = image.width().max(image.height()) * 3 / 4;
        image = image.thumbnail(side, side);
    }
}

/// JPEG has no transparency, and merely dropping it leaves black text on black.
fn on_white(image: &DynamicImage) -> RgbImage {
    let source = image.to_rgba8();
    RgbImage::from_fn(source.width(), source.height(), |x, y| {
        let [red, green, blue, alpha] = source.get_pixel(x, y).0.map(u16::from);
        Rgb([red, green, blue].map(|channel| (255 - (255 - channel) * alpha / 255) as u8))
    })
}
