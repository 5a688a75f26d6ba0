//! A child and all that it starts, which end together. llc may be a script around the real one.

pub(super) use platform::Family;

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// A process group. Its leader kills it when its input closes, as that does even if this program is killed.
    pub struct Family {
        leader: Child,
    }

    impl Family {
        /// The command will join it.
        pub fn new(command: &mut Command) -> io::Result<Self> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", "trap '' ABRT HUP; read -r _; kill -KILL 0"]).process_group(0);
            let leader = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            command.process_group(Pid::from_child(&leader).as_raw_nonzero().get());
            Ok(Self { leader })
        }

        pub fn abort(&self) -> bool {
            kill_process_group(Pid::from_child(&self.leader), Signal::ABORT).is_ok()
        }
    }

    impl Drop for Family {
        fn drop(&mut self) {
            // Both fail only if the group is gone already.
            let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
            let _ = self.leader.wait();
        }
    }
}

#[cfg(not(unix))]
mod platform {
    /// Here only the child itself is ended.
    pub struct Family;

    impl Family {
        pub fn new(_: &mut std::process::Command) -> std::io::Result<Self> {
            Ok(Self)
        }

        pub fn abort(&self) -> bool {
            false
        }
    }
}
