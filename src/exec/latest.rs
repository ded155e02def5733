//! A channel that holds only the newest value, so a slow reader neither stalls the writer nor
//! grows a queue.

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

pub struct Latest<T> {
    sender: Sender<T>,
    stale: Receiver<T>,
}

pub fn channel<T>() -> (Latest<T>, Receiver<T>) {
    let (sender, receiver) = bounded(1);
    (Latest { sender, stale: receiver.clone() }, receiver)
}

impl<T> Latest<T> {
    /// Replaces the value that has not been read yet, if there is one.
    pub fn send(&self, mut value: T) {
        while let Err(TrySendError::Full(refused)) = self.sender.try_send(value) {
            value = refused;
            let _ = self.stale.try_recv();
        }
    }
}
