//! Says which copies are saved, for the panel.

use crate::{host::Task, model::copy::Label, pipeline::Client, policy::sign_in::user_hash};
use std::rc::Rc;

impl Client {
    /// Tells of each unexpired copy that is public or the current user's, once for each place that holds it.
    /// Storage that fails is passed over: the calls that meet it report that.
    pub fn list_copies(self: &Rc<Self>, tell: impl Fn(&Label) + 'static) -> Task<'static, ()> {
        let (client, copies) = (self.clone(), self.copies());
        Box::pin(async move {
            let mut stored = Vec::new();
            for vault in copies.vaults.iter().filter(|vault| vault.is_in_use.get()) {
                for label in vault.labels(&*client.host.clock).await.unwrap_or_default() {
                    stored.push(label);
                }
            }
            let user = client.current_user(&client.config()).map(|id| user_hash(&id)).unwrap_or_default();
            let wall = client.host.clock.wall();
            let offer = |label: &Label| {
                if label.expires_at >= wall && (label.user.is_empty() || label.user == user) {
                    tell(label);
                }
            };
            stored.iter().for_each(offer);
            copies.memory.borrow().labels().for_each(offer);
        })
    }
}
