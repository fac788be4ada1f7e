//! Bundles the console's editor and GraphiQL from `web/`, with npm. Without npm or its registry the build goes on,
//! and each file is left empty.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// Each file that the binary includes, and where npm leaves it.
const FILES: [(&str, &str); 5] = [
    ("editor.js", "editor.js"),
    ("graphiql.css", "node_modules/graphiql/dist/style.css"),
    ("graphiql.js", "node_modules/graphiql/dist/index.umd.js"),
    ("react.js", "node_modules/react/umd/react.production.min.js"),
    ("react-dom.js", "node_modules/react-dom/umd/react-dom.production.min.js"),
];

fn main() -> io::Result<()> {
    for source in ["web/editor", "web/package.json", "web/package-lock.json"] {
        println!("cargo::rerun-if-changed={source}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let work = out.join("web");
    let bundled = bundle(&work);
    if let Err(cause) = &bundled {
        println!("cargo::warning=The editor and GraphiQL are not bundled: {cause}");
        println!("cargo::warning=The console has a plain text box, and GraphiQL loads from a CDN.");
        println!("cargo::warning=To bundle them, install npm, run `cargo clean -p perene` and build again.");
    }
    for (name, made) in FILES {
        fs::write(out.join(name), if bundled.is_ok() { fs::read(work.join(made))? } else { Vec::new() })?;
    }
    Ok(())
}

/// Works in a copy, since a build must not write into its source.
fn bundle(work: &Path) -> io::Result<()> {
    let (lock, installed) = (fs::read("web/package-lock.json")?, work.join("installed.json"));
    fs::create_dir_all(work.join("editor"))?;
    for file in fs::read_dir("web/editor")? {
        let file = file?;
        fs::copy(file.path(), work.join("editor").join(file.file_name()))?;
    }
    fs::copy("web/package.json", work.join("package.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        fs::write(work.join("package-lock.json"), &lock)?;
        npm(work, "ci --omit=dev --ignore-scripts --no-audit --no-fund --fetch-retries=0 --fetch-timeout=30000")?;
        fs::write(installed, lock)?;
    }
    npm(work, "run build")
}

fn npm(work: &Path, words: &str) -> io::Result<()> {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    let output = command.args(words.split(' ')).current_dir(work).output();
    let output = output.map_err(|cause| io::Error::other(format!("npm could not be run ({cause})")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().find(|line| line.to_lowercase().contains("err")).unwrap_or_default();
    if output.status.success() { Ok(()) } else { Err(io::Error::other(format!("npm failed ({cause})"))) }
}
