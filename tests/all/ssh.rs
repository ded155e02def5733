//! Through a real OpenSSH server and client, on loopback, with keys made for the test.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use rustix::process::Signal;

use crate::dashboard::finish;
use crate::pty::{Terminal, eventually};
use crate::resume::assert_resumed_like_uncut;
use crate::support::*;

struct Server<'a> {
    folder: &'a Folder,
    sshd: Child,
}

impl<'a> Server<'a> {
    fn start(folder: &'a Folder) -> Self {
        for key in ["host", "user"] {
            let made = Command::new("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f"])
                .arg(folder.path(key))
                .status();
            assert!(made.unwrap().success());
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let here = folder.path("").display().to_string();
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {here}host\nAuthorizedKeysFile {here}user.pub\nPidFile none\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nStrictModes no\nUsePAM yes\n"
        );
        let client = format!(
            "HostName 127.0.0.1\nPort {port}\nIdentityFile {here}user\nIdentitiesOnly yes\nIdentityAgent none\n\
             UserKnownHostsFile {here}known_hosts\nBatchMode yes\nLogLevel ERROR\n"
        );
        folder.write("sshd_config", server);
        folder.write("ssh_config", client);
        folder.write("known_hosts", format!("[127.0.0.1]:{port} {}", folder.read("host.pub")));
        let sshd = Command::new("/usr/sbin/sshd")
            .args(["-D", "-q", "-f"])
            .arg(folder.path("sshd_config"))
            .spawn()
            .unwrap();
        let server = Self { folder, sshd };
        eventually("sshd listening", || TcpStream::connect(("127.0.0.1", port)).ok());
        server
    }

    /// The client's arguments for running `pursuit ARGS`, which leaves its process id in `pid`.
    fn client(&self, tty: &str, args: &str) -> Vec<String> {
        let here = self.folder.path("").display().to_string();
        let remote = format!(
            "cd {here} && echo $$ > pid && XDG_STATE_HOME={here}state exec {PURSUIT} {args}"
        );
        ["ssh", "-F", &format!("{here}ssh_config"), tty, "test", &remote].map(String::from).into()
    }

    fn dashboard(&self, args: &str) -> Terminal {
        Terminal::program(
            self.folder,
            &self.client("-t", args).iter().map(String::as_str).collect::<Vec<_>>(),
            &[],
        )
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.sshd.kill();
        let _ = self.sshd.wait();
    }
}

#[test]
#[ignore = "needs OpenSSH's server and client; .ci/run runs it"]
fn a_run_cut_off_over_ssh_resumes_and_ends_like_the_same_run_uncut() {
    let folder = Folder::new();
    let server = Server::start(&folder);
    let mut first = server.dashboard(&format!("{SMALL} --set stop_at=3"));
    first.expect("paused at step 3/");
    first.press("+ ");
    first.resize(130, 44);
    first.expect("Every method's best");
    first.expect("running");
    first.signal(Signal::KILL);
    let process = format!("/proc/{}/stat", folder.read("pid").trim());
    eventually("the remote program's exit", || {
        (!std::fs::read_to_string(&process).is_ok_and(|stat| !stat.contains(") Z"))).then_some(())
    });

    let mut second = server.dashboard("--resume --out resumed");
    second.expect("paused at step");
    second.expect("eta1       1.5");
    finish(&mut second);
    assert_resumed_like_uncut(&folder);

    let client = server.client("-T", SMALL);
    let plain = Command::new(&client[0]).args(&client[1..]).output().unwrap();
    assert!(
        plain.status.success()
            && text(&plain.stdout).contains("relu2")
            && text(&plain.stderr).contains("ssh -t")
    );
}
