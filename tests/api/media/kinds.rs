//! Which files are taken as what.

use super::{films::atom, read, stored};
use crate::support::*;

#[track_caller]
fn taken_as(site: &Site, name: &str, bytes: &[u8]) -> String {
    let file = read(&site.admin, &stored(&site.admin, name, bytes), "name contentType url");
    assert_eq!(site.anyone.fetch(&file["url"]).bytes, bytes);
    format!("{} {}", text(&file["name"]), text(&file["contentType"]))
}

#[track_caller]
fn assert_refused(site: &Site, name: &str, bytes: &[u8], status: u16, cause: &str) {
    let reply = site.admin.upload(name, bytes);
    assert!(reply.status == status && reply.body.contains(cause), "{name}: {} {}", reply.status, reply.body);
}

#[test]
fn a_film_of_any_brand_is_taken_and_a_still_picture_is_no_film() {
    let site = Site::new();
    let branded = |brand: &str| [atom(b"ftyp", &[brand.as_bytes(), &[0; 4]]), atom(b"mdat", &[&[7; 8]])].concat();
    for (brand, name, expected) in [
        ("XAVC", "a.MP4", "a.mp4 video/mp4"),
        ("iso8", "a.mov", "a.mp4 video/mp4"),
        ("qt  ", "a.MOV", "a.mov video/quicktime"),
        ("M4A ", "a.mp4", "a.m4a audio/mp4"),
        ("mp42", "a.m4a", "a.m4a audio/mp4"),
    ] {
        assert_eq!(taken_as(&site, name, &branded(brand)), expected);
    }
    for (brand, cause) in [("heic", "HEIC"), ("mif1", "HEIC"), ("hevc", "HEIC"), ("crx ", "CR3")] {
        assert_refused(&site, "a.mp4", &branded(brand), 415, cause);
    }
}

#[test]
fn a_text_is_told_by_its_name_and_is_utf8_to_its_end() {
    let site = Site::new();
    for start in ["<svg/>", "BMW,Munich", "MZ", "ID3,name", "%PDF-1.4", "GIF89a", "\u{feff}é"] {
        assert_eq!(taken_as(&site, "a.TXT", start.as_bytes()), "a.txt text/plain");
    }
    // Characters of three bytes lie across the edges of the parts that are read.
    let long = "語".repeat(100_000).into_bytes();
    assert_eq!(taken_as(&site, "a.b.Csv", &long), "a-b.csv text/csv");
    for bytes in [&long[..long.len() - 1], &[&long[..], b"caf\xe9 noir"].concat(), &super::png(9)] {
        assert_refused(&site, "a.csv", bytes, 422, "not in UTF-8");
    }
    assert_refused(&site, "a.md", b"Words", 415, "not taken");
    assert_refused(&site, "a.txt", b"", 415, "empty");
}

#[test]
fn an_archive_is_taken_and_a_document_is_not_renamed_to_one() {
    let site = Site::new();
    let zip = |entry: &str| [&b"PK\x03\x04"[..], &[0; 22], &[entry.len() as u8, 0, 0, 0], entry.as_bytes()].concat();
    assert_eq!(taken_as(&site, "kit", &zip("logo.svg")), "kit.zip application/zip");
    assert_eq!(taken_as(&site, "words.ZIP", &zip("word/list.txt")), "words.zip application/zip");
    assert_refused(&site, "report", &zip("word/document.xml"), 415, "DOCX");
    assert_refused(&site, "sums.XLSX", &zip("unusual.xml"), 415, "XLSX");
}

#[test]
fn text_and_archives_are_served_as_downloads() {
    let site = Site::new();
    let served = |name, bytes: &[u8]| {
        let reply = site.anyone.fetch(&site.admin.upload(name, bytes).json()["url"]);
        format!("{} {}", reply.header("content-type"), reply.header("content-disposition"))
    };
    let page = b"<!doctype html><script>alert(1)</script>";
    assert_eq!(served("a.txt", page), "text/plain; charset=utf-8 attachment");
    assert_eq!(served("a.csv", page), "text/csv; charset=utf-8 attachment");
    assert_eq!(served("a.zip", b"PK\x03\x04\x14\0\0\0"), "application/zip attachment");
    assert_eq!(served("a.pdf", b"%PDF-1.4\n"), "application/pdf ");
}
