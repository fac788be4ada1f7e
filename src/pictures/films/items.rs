//! The items of a `meta` box, which is how AVIF holds its pictures, and their Exif and XMP.

use std::{collections::HashSet, io};

use super::{
    boxes::{Atom, Atoms, Name},
    samples::Samples,
    tape::{Tape, malformed},
};

const KEPT: &[&Name] = &[b"hdlr", b"dinf", b"pitm", b"iloc", b"iinf", b"iref", b"iprp", b"idat", b"ipro", b"grpl"];
/// Coded pictures, and those that are derived from others.
const PICTURE_TYPES: &[&Name] = &[b"av01", b"grid", b"iovl", b"iden", b"tmap", b"sato"];
/// Decoders pass over an item of a type that they do not know, while an empty Exif item makes some of them fail.
const ERASED_TYPE: &Name = b"free";
const MAX_ERASED_ITEMS: usize = 1 << 16;

pub fn clean(tape: &mut Tape, meta: &Atom, samples: &mut Samples) -> io::Result<()> {
    if let (Some(entries), Some(locations)) = (meta.child(tape, b"iinf")?, meta.child(tape, b"iloc")?) {
        let (erased, inline) = (erase_entries(tape, &entries)?, meta.child(tape, b"idat")?);
        blank_data(tape, &locations, &erased, inline.as_ref(), samples)?;
    }
    let mut children = meta.children(tape)?;
    while let Some(child) = children.next(tape)? {
        if !KEPT.contains(&&child.name) {
            child.erase(tape)?;
        } else if &child.name == b"iprp" {
            erase_descriptions(tape, &child)?;
        }
    }
    Ok(())
}

/// Gives the ids of the items that are no pictures.
fn erase_entries(tape: &mut Tape, list: &Atom) -> io::Result<HashSet<u64>> {
    let (version, _, mut fields) = list.fields(tape)?;
    fields.next(tape, if version == 0 { 2 } else { 4 })?;
    let (mut entries, mut erased) = (Atoms(fields.position()..list.content.end), HashSet::new());
    while let Some(entry) = entries.next(tape)? {
        let (version, _, mut fields) = entry.fields(tape)?;
        let (id, _protection) = (fields.next(tape, if version < 3 { 2 } else { 4 })?, fields.next(tape, 2)?);
        let item_type = fields.next_if(tape, version >= 2, 4)?.map(|name| (name as u32).to_be_bytes());
        if item_type.is_some_and(|name| PICTURE_TYPES.contains(&&name)) {
            continue;
        }
        if item_type.is_some() {
            tape.write(fields.position() - 4, ERASED_TYPE)?;
        }
        tape.blank(fields.position()..entry.content.end)?;
        if erased.insert(id) && erased.len() > MAX_ERASED_ITEMS {
            return Err(malformed());
        }
    }
    Ok(erased)
}

fn blank_data(
    tape: &mut Tape,
    locations: &Atom,
    erased: &HashSet<u64>,
    inline: Option<&Atom>,
    samples: &mut Samples,
) -> io::Result<()> {
    let (version, _, mut fields) = locations.fields(tape)?;
    let (widths, id_bytes) = (fields.next(tape, 2)?, if version < 2 { 2 } else { 4 });
    let [offset_bytes, length_bytes, base_bytes, index_bytes] = [12, 8, 4, 0].map(|shift| widths >> shift & 15);
    for _ in 0..fields.next(tape, id_bytes)? {
        let is_erased = erased.contains(&fields.next(tape, id_bytes)?);
        let is_inline = fields.next_if(tape, version > 0, 2)?.is_some_and(|method| method & 15 == 1);
        let (_file, base, extents) = (fields.next(tape, 2)?, fields.next(tape, base_bytes)?, fields.next(tape, 2)?);
        // Extents without a length or an offset are all alike, and take no bytes that would bound their number.
        for _ in 0..if offset_bytes + length_bytes == 0 && (version == 0 || index_bytes == 0) { 0 } else { extents } {
            fields.next_if(tape, version > 0, index_bytes)?;
            let (start, length) =
                (base.saturating_add(fields.next(tape, offset_bytes)?), fields.next(tape, length_bytes)?);
            let range = match inline.map(|data| &data.content) {
                _ if !is_erased => continue,
                Some(data) if is_inline => samples.claim_within(data, data.start.saturating_add(start), length)?,
                None if is_inline => continue,
                Some(data) if data.contains(&start) => samples.claim_within(data, start, length)?,
                _ => samples.claim(start, length)?,
            };
            tape.blank(range)?;
        }
    }
    Ok(())
}

/// Properties are known by their place in the list, which padding keeps.
fn erase_descriptions(tape: &mut Tape, properties: &Atom) -> io::Result<()> {
    let mut list = properties.needed_child(tape, b"ipco")?.children(tape)?;
    while let Some(property) = list.next(tape)? {
        if matches!(&property.name, b"udes" | b"uuid") {
            property.erase(tape)?;
        }
    }
    Ok(())
}
