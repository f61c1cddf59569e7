//! A job takes a lease in the manifest, writes segments, and commits them if it still has the lease. So one that
//! is cut off, or taken over, changes nothing, and the next deletes what it wrote.

use jiff::Timestamp;
use linnet_domain::Workspace;
use linnet_store::Write;
use linnet_store::backend::Table;

use crate::manifest::{Lease, Manifest, Task};
use crate::{Index, IndexError, Result};

pub struct Job {
    pub id: u64,
    task: Task,
    /// As it was when the job began.
    pub manifest: Manifest,
}

impl Index {
    /// `None` if another job of its kind is under way.
    pub(super) async fn begin_job(
        &self,
        generation: u64,
        owner: Option<&Workspace>,
        task: Task,
    ) -> Result<Option<Job>> {
        let lease_seconds = match task {
            Task::Refresh => 30,
            Task::Merge => 300,
        };
        let lease = Lease { job: rand::random(), since: Timestamp::now().as_second() };
        let manifest = self.manifest(owner).await?;
        // Only the latest build may empty a manifest.
        if manifest.generation != generation
            && self.build_state().await?.map(|build| build.generation) != Some(generation)
        {
            return Err(IndexError::Outdated);
        }
        let mut manifest = manifest.in_generation(generation);
        let is_running = |other: Lease| other.since.abs_diff(lease.since) < lease_seconds;
        if !self.is_sole_writer && manifest.slot(task).lease.is_some_and(is_running) {
            return Ok(None);
        }
        manifest.end_lease(task);
        manifest.slot_mut(task).lease = Some(lease);
        let is_ours = self.save_manifest(&mut manifest).await? == Write::Done;
        Ok(is_ours.then_some(Job { id: lease.job, task, manifest }))
    }

    /// `work` gives the change to the manifest. After a failure the lease is given up, so that no other job waits for it.
    pub(super) async fn run_job<Edit: Fn(&mut Manifest)>(
        &self,
        job: &Job,
        work: impl Future<Output = Result<Edit>>,
    ) -> Result<()> {
        let run = async {
            self.delete_garbage(job).await?;
            self.commit(job, work.await?).await
        };
        let outcome = run.await;
        if outcome.is_err() {
            self.give_up(job).await.ok();
        }
        outcome
    }

    async fn delete_garbage(&self, job: &Job) -> Result<()> {
        let garbage = &job.manifest.slot(job.task).garbage;
        let deletions: Vec<_> =
            garbage.iter().map(|each| self.blocks.delete_segment(each.segment)).collect();
        futures_util::future::try_join_all(deletions).await?;
        if garbage.iter().any(|each| each.has_erased) {
            self.store.backend().wipe_old_content(Table::Index).await?;
        }
        Ok(())
    }

    async fn commit(&self, job: &Job, edit: impl Fn(&mut Manifest)) -> Result<()> {
        let deleted = &job.manifest.slot(job.task).garbage;
        let mut manifest = job.manifest.clone();
        while job.take_lease(&mut manifest) {
            manifest.slot_mut(job.task).garbage.retain(|each| !deleted.contains(each));
            edit(&mut manifest);
            if self.save_manifest(&mut manifest).await? == Write::Done {
                return Ok(());
            }
            manifest = self.manifest(job.manifest.owner.as_ref()).await?;
        }
        Err(IndexError::Outdated)
    }

    async fn give_up(&self, job: &Job) -> Result<()> {
        loop {
            let mut manifest = self.manifest(job.manifest.owner.as_ref()).await?;
            job.take_lease(&mut manifest);
            manifest.discard_job(job.task, job.id);
            if self.save_manifest(&mut manifest).await? == Write::Done {
                return Ok(());
            }
        }
    }
}

impl Job {
    /// Returns whether the lease was still this job's.
    fn take_lease(&self, manifest: &mut Manifest) -> bool {
        manifest.slot_mut(self.task).lease.take_if(|lease| lease.job == self.id).is_some()
    }
}
