//! Tiny films, each built twice: as a camera writes it, and as it must be served.

use super::{places::served, stored};
use crate::support::*;

const PLACE: &[u8] = b"+48.8500+002.2900/";
const FRAME: &[u8] = b"a frame";

pub(super) fn atom(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&(content.len() as u32 + 8).to_be_bytes()[..], name, &content].concat()
}

fn table(name: &[u8; 4], numbers: &[usize]) -> Vec<u8> {
    atom(name, &[&numbers.iter().flat_map(|&number| (number as u32).to_be_bytes()).collect::<Vec<_>>()])
}

fn file_type() -> Vec<u8> {
    atom(b"ftyp", &[b"isom\0\0\0\0"])
}

fn track(id: usize, handler: &[u8; 4], tables: &[&[u8]], more: &[u8]) -> Vec<u8> {
    let media = atom(b"mdia", &[&atom(b"hdlr", &[&[0; 8], handler]), &atom(b"minf", &[&atom(b"stbl", tables)])]);
    atom(b"trak", &[&table(b"tkhd", &[0, 0, 0, id]), &media, more])
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Recorded,
    Served,
}

impl State {
    fn secret(self, bytes: &[u8]) -> Vec<u8> {
        if self == Self::Served { vec![0; bytes.len()] } else { bytes.to_vec() }
    }

    fn secret_atom(self, name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
        atom(if self == Self::Served { b"free" } else { name }, &[&self.secret(&parts.concat())])
    }
}

#[track_caller]
fn assert_cleaned(film: impl Fn(State) -> Vec<u8>) {
    assert_eq!(served(&Site::new(), &film(State::Recorded)), film(State::Served));
}

#[test]
fn an_mp4_loses_camera_data_at_every_level() {
    assert_cleaned(|state| {
        let xmp = state.secret_atom(b"uuid", &[&0xbe7acfcb_97a9_42e8_9c71_999491e3afac_u128.to_be_bytes(), PLACE]);
        let user_data = state.secret_atom(b"udta", &[&atom(b"\xa9xyz", &[PLACE]), &atom(b"loci", &[PLACE])]);
        let keys = state.secret_atom(b"meta", &[&atom(b"hdlr", &[&[0; 8], b"mdta"]), &atom(b"ilst", &[PLACE])]);
        let all = [xmp, user_data, keys, state.secret_atom(b"free", &[PLACE])].concat();
        let movie = atom(b"moov", &[&table(b"mvhd", &[1; 25]), &track(1, b"vide", &[&all], &all), &all]);
        let trailer = if state == State::Served { state.secret_atom(b"free", &[&PLACE[8..]]) } else { PLACE.into() };
        [file_type(), atom(b"mdat", &[FRAME]), movie, all, trailer].concat()
    });
}

#[test]
fn a_sound_keeps_its_note_of_silence() {
    assert_cleaned(|state| {
        let gapless = atom(b"----", &[&atom(b"name", &[b"\0\0\0\0iTunSMPB"]), &atom(b"data", &[b" 00000840"])]);
        let list = atom(b"ilst", &[&state.secret_atom(b"\xa9xyz", &[PLACE]), &gapless]);
        let user_data = atom(b"udta", &[&atom(b"meta", &[&[0; 4], &list]), &state.secret_atom(b"loci", &[PLACE])]);
        [file_type(), atom(b"moov", &[&user_data]), atom(b"mdat", &[FRAME])].concat()
    });
}

#[test]
fn logged_positions_are_blanked_between_frames_and_captions() {
    assert_cleaned(|state| {
        let (place, caption) = (state.secret(PLACE), b"\0\x0cThe GPS: off");
        let (telemetry, log) = (state.secret(b"\0\x11GPS (2.29, 48.85)"), state.secret(b"\0\0\0\x11freeGPS 48.85"));
        let samples: [&[u8]; 9] = [&place, FRAME, &place, &place, FRAME, &place, caption, &telemetry, &log];
        let at = |index: usize| file_type().len() + 8 + samples[..index].concat().len();
        let one_run = |count| table(b"stsc", &[0, 1, 1, count, 1]);
        let frames = [one_run(1), table(b"stsz", &[0, FRAME.len(), 2]), table(b"stco", &[0, 2, at(1), at(4)])];
        let sizes = table(b"stsz", &[0, 0, 3, PLACE.len(), PLACE.len(), PLACE.len()]);
        let gopro = [table(b"stsc", &[0, 2, 1, 1, 1, 2, 2, 1]), sizes, table(b"stco", &[0, 2, at(0), at(2)])];
        let camm = [one_run(1), table(b"stsz", &[0, PLACE.len(), 1]), table(b"co64", &[0, 1, 0, at(5)])];
        let sizes = table(b"stsz", &[0, 0, 2, caption.len(), telemetry.len()]);
        let captions = [one_run(2), sizes, table(b"stco", &[0, 1, at(6)])];
        let tracks = [(1, b"vide", frames), (2, b"meta", gopro), (3, b"camm", camm), (4, b"sbtl", captions)]
            .map(|(id, handler, tables)| track(id, handler, &[&tables.concat()], &[]));
        let list = state.secret_atom(b"gps ", &[&table(b"gps ", &[0, 1, at(8), log.len()])[8..]]);
        [file_type(), atom(b"mdat", &samples), atom(b"moov", &[&tracks.concat(), &list])].concat()
    });
}

#[test]
fn fragments_lose_their_positions() {
    assert_cleaned(|state| {
        let defaults = atom(b"mvex", &[&table(b"trex", &[0, 2, 1, 0, PLACE.len(), 0])]);
        let movie = atom(b"moov", &[&track(1, b"vide", &[], &[]), &track(2, b"meta", &[], &[]), &defaults]);
        // The second track's samples have no offset or size of their own, and follow the first's.
        let fragment = |offset| {
            let frames = atom(b"traf", &[&table(b"tfhd", &[0, 1]), &table(b"trun", &[0x201, 1, offset, FRAME.len()])]);
            let places = atom(b"traf", &[&table(b"tfhd", &[0, 2]), &table(b"trun", &[0, 2])]);
            atom(b"moof", &[&frames, &places, &state.secret_atom(b"udta", &[PLACE])])
        };
        let data = atom(b"mdat", &[FRAME, &state.secret(&PLACE.repeat(2)), FRAME]);
        [file_type(), movie, [fragment(fragment(0).len() + 8), data].concat().repeat(2)].concat()
    });
}

#[test]
fn a_webm_of_unknown_length_loses_its_tags() {
    assert_cleaned(|state| {
        let element = |id: &[u8], content: &[u8]| [id, &[0x80 | content.len() as u8], content].concat();
        let cluster = [&b"\x1f\x43\xb6\x75\xff"[..], &element(b"\xa3", &FRAME.repeat(18))].concat();
        let padding = [&b"\xec\x01\0\0\0\0\0\0\x09"[..], &[0; 9]].concat();
        let tags = element(b"\x12\x54\xc3\x67", if state == State::Served { &padding } else { PLACE });
        let header = element(b"\x1a\x45\xdf\xa3", &element(b"\x42\x82", b"webm"));
        [&header[..], b"\x18\x53\x80\x67\xff", &tags, &cluster, &cluster, &tags].concat()
    });
}

#[test]
fn an_ogg_film_loses_its_comments_and_a_sound_keeps_them() {
    let page = |flags: u8, packet: &[u8]| {
        let mut page = [&b"OggS\0"[..], &[flags], &[0; 20], &[1, packet.len() as u8], packet].concat();
        let shifted = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
        let checksum = page.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 24, shifted));
        page[22..26].copy_from_slice(&checksum.to_le_bytes());
        page
    };
    let stream = |codec: &[u8], state: State| {
        let comments = [codec, b"\x01\0\0\0v", &state.secret(&[b"\x01\0\0\0\x12\0\0\0", PLACE].concat())].concat();
        [page(2, codec), page(0, &comments), page(4, FRAME)].concat()
    };
    assert_cleaned(|state| stream(b"\x80theora", state));
    let sound = stream(b"\x01vorbis", State::Recorded);
    assert_eq!(served(&Site::new(), &sound), sound);
}

#[test]
fn a_film_that_is_cut_short_or_cannot_be_cleaned_is_refused() {
    let site = Site::new();
    let film = |movie: &[u8]| [file_type(), atom(b"mdat", &[&[7; 400]]), atom(b"moov", &[movie])].concat();
    let whole = film(&table(b"mvhd", &[1; 25]));
    stored(&site.admin, "a", &whole);
    let offsets = table(b"stco", &[&[0, 50][..], &[24; 50]].concat());
    let same_bytes_again = [table(b"stsc", &[0, 1, 1, 1, 1]), table(b"stsz", &[0, 400, 50]), offsets].concat();
    let (compressed, repeated) = (film(&atom(b"cmov", &[PLACE])), film(&track(1, b"meta", &[&same_bytes_again], &[])));
    for bytes in [&whole[..16], &whole[..200], &whole[..whole.len() - 9], &compressed, &repeated] {
        let reply = site.admin.upload("a", bytes);
        assert!(reply.status == 422 && reply.body.contains("film or sound"), "{} {}", reply.status, reply.body);
    }
}
