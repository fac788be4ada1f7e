//! The real binary, for what only a process can show.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Output, Stdio},
};

use super::{ADMIN, Client, Database, PASSWORD};

/// The binary, with none of the caller's settings.
pub fn perene(database: &Database) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_perene"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("PERENE_")) {
        command.env_remove(name);
    }
    command.current_dir(&database.folder).env("DATABASE_URL", &database.url).envs([
        ("PERENE_LISTEN", "127.0.0.1:0"),
        ("PERENE_ADMIN_PASSWORD", PASSWORD),
        ("PERENE_RATE_LIMIT", "0"),
        ("PERENE_MEDIA_STORE", "media"),
        ("PERENE_ARTICLES_PER_HOUR", "0"),
    ]);
    command
}

/// The binary, started by a shell that first runs `limits`.
pub fn limited(database: &Database, limits: &str) -> Command {
    let (plain, mut shell) = (perene(database), Command::new("sh"));
    shell.args(["-c", &format!("{limits}; exec \"$0\"")]).arg(plain.get_program()).current_dir(&database.folder);
    shell.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

/// What a command that must succeed printed.
#[track_caller]
pub fn succeeds(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// What a command that must fail said on standard error.
#[track_caller]
pub fn fails(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

pub struct Process {
    child: Child,
    pub anyone: Client,
    /// What it printed up to the line with its address.
    pub banner: String,
    log: PathBuf,
}

impl Process {
    pub fn start(database: &Database) -> Self {
        Self::run(database, &mut perene(database))
    }

    pub fn run(database: &Database, command: &mut Command) -> Self {
        let log = database.folder.path().join(format!("log-{:08x}", rand::random::<u32>()));
        let mut child = command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let mut banner = String::new();
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
            banner += &format!("{line}\n");
            if let Some((_, address)) = line.split_once("listening on http://") {
                return Self { child, anyone: Client::new(address.parse().unwrap()), banner, log };
            }
        }
        panic!("it ended with {:?}: {}", child.wait(), std::fs::read_to_string(log).unwrap());
    }

    pub fn admin(&self) -> Client {
        self.anyone.sign_in(ADMIN, PASSWORD)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Sends a signal such as `TERM` or `KILL`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
