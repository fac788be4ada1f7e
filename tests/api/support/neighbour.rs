//! Another program, on a loopback port, until it is dropped.

use std::{
    fs,
    net::{SocketAddr, TcpListener, TcpStream},
    process::{Child, Command},
};

use tempfile::TempDir;

use super::{Client, eventually};

/// Makes `authority.crt`, `server.crt` and `server.key` for localhost under it, and an unrelated `other.crt`.
pub const CERTIFICATES: &str = "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes' &&
    $new -subj /CN=other -keyout other.key -out other.crt &&
    $new -subj /CN=authority -keyout authority.key -out authority.crt &&
    $new -subj /CN=localhost -keyout server.key -out server.crt -CA authority.crt -CAkey authority.key \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE && chmod 600 server.key";

pub struct Neighbour {
    pub client: Client,
    child: Child,
    _folder: TempDir,
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

impl Neighbour {
    /// `script` runs in a folder whose file `config` is what `config` gives for its address.
    pub fn start(script: &str, config: impl FnOnce(SocketAddr) -> String) -> Self {
        let (folder, address) = (TempDir::new().unwrap(), free_address());
        fs::write(folder.path().join("config"), config(address)).unwrap();
        let script = format!("export PATH=$PATH:/usr/sbin; chmod 755 . && {script}");
        let child = Command::new("sh").args(["-c", &script]).current_dir(&folder).spawn().unwrap();
        let neighbour = Self { client: Client::new(address), child, _folder: folder };
        eventually(|| TcpStream::connect(address).is_ok(), true);
        neighbour
    }

    /// With these directives in its `http` and its `server` block.
    pub fn nginx(http: &str, server: &str) -> Self {
        Self::nginx_listening("", http, server)
    }

    pub fn nginx_listening(options: &str, http: &str, server: &str) -> Self {
        let folders =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path .;")).join(" ");
        Self::start("exec nginx -p . -c config -e stderr", |address| {
            format!(
                "daemon off; master_process off; pid pid; events {{}}
                 http {{ access_log off; {folders} {http} server {{ listen {address} {options}; {server} }} }}"
            )
        })
    }
}

impl Drop for Neighbour {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
