//! Which boxes of an MP4, a QuickTime film or an AVIF stay. All others become padding.

use std::io;

use super::{
    Soundness,
    boxes::{Atom, Atoms, Name},
    items,
    samples::Samples,
    tape::{Tape, malformed},
};
use crate::Kind;

const KEPT_IN_FILE: &[&Name] = &[b"ftyp", b"styp", b"pdin", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"ssix"];
const KEPT_IN_MOVIE: &[&Name] = &[b"mvhd", b"trak", b"mvex", b"iods", b"pssh", b"ctab", b"clip"];
const KEPT_IN_TRACK: &[&Name] =
    &[b"tkhd", b"mdia", b"edts", b"tref", b"trgr", b"tapt", b"load", b"clip", b"matt", b"imap", b"txas", b"senc"];
/// Further in, nearly every box serves playback, and codecs add their own.
const DROPPED_FURTHER_IN: &[&Name] = &[b"udta", b"meta", b"XMP_", b"free", b"skip"];
const CONTAINERS: &[&Name] = &[b"moov", b"trak", b"mdia", b"minf", b"stbl", b"mvex", b"moof", b"traf"];
/// That of `stbl`.
const MAX_DEPTH: usize = 5;
/// The projection of a 360° film.
const SPHERICAL_UUID: u128 = 0xffcc8263_f855_4a93_8814_587a02521fdd;
const XMP_UUID: u128 = 0xbe7acfcb_97a9_42e8_9c71_999491e3afac;

pub fn clean(tape: &mut Tape, kind: Kind) -> io::Result<()> {
    let mut samples = survey(tape)?;
    let mut atoms = Atoms(0..tape.length);
    while let Some(atom) = atoms.next(tape)? {
        match &atom.name {
            b"moov" => tape.attempt(|tape| samples.clean_movie(tape, &atom))?,
            b"moof" => tape.attempt(|tape| samples.clean_fragment(tape, &atom))?,
            _ => {}
        }
        if &atom.name == b"meta" && kind == Kind::Avif {
            tape.attempt(|tape| items::clean(tape, &atom, &mut samples))?;
        } else if !atom.is_broken || is_kept(tape, None, &atom)? || has_camera_data(&atom) {
            prune(tape, None, &atom, 1, &mut samples)?;
        }
    }
    tape.blank(atoms.0)
}

/// Finds the media data, and makes padding of a trailer that is no box, such as Insta360's with its GPS track.
fn survey(tape: &mut Tape) -> io::Result<Samples> {
    let (mut samples, mut atoms) = (Samples::new(tape.length), Atoms(0..tape.length));
    let (mut has_index, mut has_data) = (false, false);
    while let Some(atom) = atoms.next_even_if_broken(tape)? {
        if atom.is_broken && has_index && has_data && !KEPT_IN_FILE.contains(&&atom.name) {
            let length = u32::try_from(tape.length - atom.start).unwrap_or(0);
            tape.write(atom.start, &[length.to_be_bytes(), *b"free"].concat())?;
        }
        has_index |= matches!(&atom.name, b"moov" | b"meta");
        if &atom.name == b"mdat" {
            has_data = true;
            tape.attempt(|_| samples.add_data(atom.content))?;
        }
    }
    if !has_data {
        tape.soundness = Soundness::Damaged;
    }
    Ok(samples)
}

fn prune(tape: &mut Tape, parent: Option<&Name>, atom: &Atom, depth: usize, samples: &mut Samples) -> io::Result<()> {
    if is_kept(tape, parent, atom)? {
        if CONTAINERS.contains(&&atom.name) && depth <= MAX_DEPTH {
            let mut children = atom.children(tape)?;
            while let Some(child) = children.next(tape)? {
                prune(tape, Some(&atom.name), &child, depth + 1, samples)?;
            }
        }
        return Ok(());
    }
    let mut is_needed = false;
    match &atom.name {
        b"udta" => tape.leniently(|tape| {
            prune_to_gapless(tape, atom, &[b"meta", b"ilst", b"----"]).map(|has_gapless| is_needed = has_gapless)
        })?,
        b"meta" => tape.leniently(|tape| items::clean(tape, atom, samples))?,
        b"gps " => tape.leniently(|tape| samples.blank_gps_log(tape, atom))?,
        // A compressed index cannot be cleaned, and the film does not play without it.
        b"cmov" => return tape.attempt(|_| Err(malformed())),
        _ => {}
    }
    if is_needed { Ok(()) } else { atom.erase(tape) }
}

fn is_kept(tape: &mut Tape, parent: Option<&Name>, atom: &Atom) -> io::Result<bool> {
    let is_uuid = |tape: &mut Tape, uuid: u128| -> io::Result<bool> {
        Ok(&atom.name == b"uuid" && tape.head(&atom.content, 16)? == uuid.to_be_bytes())
    };
    Ok(match parent {
        None => KEPT_IN_FILE.contains(&&atom.name),
        Some(b"moov") => KEPT_IN_MOVIE.contains(&&atom.name),
        Some(b"trak") => KEPT_IN_TRACK.contains(&&atom.name) || is_uuid(tape, SPHERICAL_UUID)?,
        Some(_) => !DROPPED_FURTHER_IN.contains(&&atom.name) && !is_uuid(tape, XMP_UUID)?,
    })
}

/// A broken box of another name may be all that is left of the film.
fn has_camera_data(atom: &Atom) -> bool {
    &atom.name == b"uuid" || DROPPED_FURTHER_IN.contains(&&atom.name)
}

/// Keeps only iTunes' note of the silence around a sound, which players cut off, and tells whether there is one.
fn prune_to_gapless(tape: &mut Tape, atom: &Atom, path: &[&Name]) -> io::Result<bool> {
    let [next, further @ ..] = path else {
        let Some(name) = atom.child(tape, b"name")? else { return Ok(false) };
        return Ok(tape.head(&name.content, 16)? == b"\0\0\0\0iTunSMPB");
    };
    let (mut children, mut is_found) = (atom.children(tape)?, false);
    while let Some(child) = children.next(tape)? {
        if &child.name == *next && prune_to_gapless(tape, &child, further)? {
            is_found = true;
        } else if &child.name != b"hdlr" {
            child.erase(tape)?;
        }
    }
    Ok(is_found)
}
