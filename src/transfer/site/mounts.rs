//! Finds the folders that a file may be in. An export can serve each attachment under a path of its own.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::PathBuf,
};

pub struct Mounts<'a> {
    all: &'a [(String, PathBuf)],
    /// Indexes into `all`, by the length of the mount's prefix and then by the prefix.
    by_prefix: BTreeMap<usize, HashMap<&'a str, Vec<usize>>>,
    first_of_each_folder: BTreeSet<usize>,
}

impl<'a> Mounts<'a> {
    pub fn new(all: &'a [(String, PathBuf)]) -> Self {
        let (mut by_prefix, mut seen) = (BTreeMap::<_, HashMap<_, Vec<_>>>::new(), HashSet::new());
        for (at, (prefix, _)) in all.iter().enumerate() {
            by_prefix.entry(prefix.len()).or_default().entry(prefix.as_str()).or_default().push(at);
        }
        Self { all, by_prefix, first_of_each_folder: (0..all.len()).filter(|&at| seen.insert(&all[at].1)).collect() }
    }

    /// Returns, in order, the mounts whose prefix starts `address`, and one mount of each folder for relative links.
    pub fn worth_trying(&self, address: &str) -> impl Iterator<Item = &'a (String, PathBuf)> {
        let (all, mut places) = (self.all, self.first_of_each_folder.clone());
        places.extend(self.by_prefix.iter().filter_map(|(&length, known)| known.get(address.get(..length)?)).flatten());
        places.into_iter().map(move |at| &all[at])
    }
}
