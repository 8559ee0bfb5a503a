use std::io::Cursor;

use berth_toolbox::{LARGE_RESULT_BYTES, ToolError, excerpt, find, fit_image, page};
use image::{DynamicImage, GenericImageView, ImageFormat, Rgba, RgbaImage};
use proptest::prelude::*;

use crate::seeded;

fn read_all_pages(text: &str) -> String {
    let (mut joined, mut offset) = (String::new(), Some(0));
    while let Some(start) = offset {
        let page = page(text, start);
        assert_eq!(excerpt(&page), None);
        let (part, footer) = page.rsplit_once("\n[Bytes").unwrap();
        joined += part;
        offset = footer.split_once("offset ").map(|(_, next)| next.trim_end_matches(".]").parse().unwrap());
    }
    joined
}

#[test]
fn one_enormous_line_can_be_excerpted_paged_and_searched() {
    let text = format!("start{0}Needle{0}end", "酒".repeat(850_000));
    let short = excerpt(&text).unwrap();
    assert!(short.starts_with("start") && short.ends_with("end") && short.len() < 9_000);
    assert!(read_all_pages(&text) == text);

    let found = find(&text, "needle");
    let offset = found.strip_prefix("[offset ").unwrap().split_once(']').unwrap().0.parse().unwrap();
    assert!(found.contains("酒Needle酒") && page(&text, offset).contains("Needle"));
    let found = find(&text, "酒");
    assert!(found.len() <= LARGE_RESULT_BYTES && found.contains("[More matches from offset"));
}

#[test]
fn find_takes_plain_text_first_and_then_an_expression() {
    let text = format!("price USD{0}price (USD){0}call(", " ".repeat(1_000));
    assert!(find(&text, "price (USD)").contains("price (USD)"));
    assert!(find(&text, "call(").ends_with("call("));
    assert_eq!(find(&text, "^price|call").lines().count(), 2);
    assert_eq!(find(&text, "absent"), "[No matches.]");
    assert!(find(&text, "absent(").contains("no regular expression"));
    assert!(page(&text, usize::MAX).starts_with("[Nothing is at offset"));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn pages_add_up_to_the_text(unit in "[aé酒😀\n]{1,7}", times in 1..12_000_usize, offset in 0..50_000_usize) {
        let text = unit.repeat(times);
        prop_assert!(read_all_pages(&text) == text);
        prop_assert!(page(&text, offset).len() <= LARGE_RESULT_BYTES);
        prop_assert_eq!(excerpt(&text).is_some(), text.len() > LARGE_RESULT_BYTES);
    }

    #[test]
    fn find_shows_every_match(gaps in prop::collection::vec(0..120_usize, 1..20), literal: bool) {
        let text: String = gaps.iter().enumerate().map(|(at, &gap)| format!("{}<id{at:02}>", "酒".repeat(gap))).collect();
        let found = find(&text, if literal { "<ID" } else { "<.+?>" });
        for at in 0..gaps.len() {
            let marker = format!("<id{at:02}>");
            prop_assert!(found.contains(&marker), "{}", marker);
        }
    }

    #[test]
    fn find_ends_on_any_pattern(text in "[a酒\n]{0,400}", pattern in "[a酒*?|()^$\\\\b]{0,5}") {
        prop_assert!(find(&text, &pattern).len() <= LARGE_RESULT_BYTES);
    }
}

fn encode(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    image.write_to(Cursor::new(&mut bytes), format).unwrap();
    bytes
}

fn fit(bytes: &[u8]) -> (&'static str, DynamicImage) {
    let (media_type, fitted) = fit_image(bytes).unwrap();
    assert!(fitted.len() <= 1 << 20);
    let format = ImageFormat::from_mime_type(media_type).unwrap();
    (media_type, image::load_from_memory_with_format(&fitted, format).unwrap())
}

#[test]
fn a_small_image_is_kept_and_others_are_scaled_or_converted() {
    let small = encode(&DynamicImage::new_rgb8(20, 10), ImageFormat::Jpeg);
    assert_eq!(fit_image(&small).unwrap(), ("image/jpeg", small));
    for (size, format, fitted) in [
        ((3136, 100), ImageFormat::Png, (1568, 50)),
        ((1, 9000), ImageFormat::Png, (1, 1568)),
        ((20, 10), ImageFormat::Gif, (20, 10)),
        ((20, 10), ImageFormat::WebP, (20, 10)),
    ] {
        let (media_type, image) = fit(&encode(&DynamicImage::new_rgba8(size.0, size.1), format));
        assert_eq!((media_type, image.dimensions()), ("image/png", fitted));
    }
}

#[test]
fn a_heavy_image_becomes_a_jpeg_on_white() {
    let mut state = 1_u32;
    let noise = RgbaImage::from_fn(640, 600, |x, _| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let [red, green, blue, _] = state.to_be_bytes();
        Rgba([red, green, blue, if x < 32 { 0 } else { 255 }])
    });
    let (media_type, image) = fit(&encode(&noise.into(), ImageFormat::Png));
    assert_eq!((media_type, image.get_pixel(4, 4).0), ("image/jpeg", [255; 4]));
}

#[test]
fn a_broken_or_vast_image_is_refused() {
    let png = encode(&DynamicImage::new_rgb8(50, 50), ImageFormat::Png);
    for bytes in [&png[..png.len() / 2], b"<svg/>", b""] {
        assert!(matches!(fit_image(bytes), Err(ToolError::Image(_))));
    }
    let mut gif = encode(&DynamicImage::new_rgba8(1, 1), ImageFormat::Gif);
    // The width and height in the header.
    gif[6..10].fill(0xff);
    assert!(matches!(fit_image(&gif), Err(ToolError::ImageTooLarge { .. })));
}
