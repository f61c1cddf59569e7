//! Stands between the archive and its folder, to break writes.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta,
    ObjectStore, ObjectStoreExt, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};
use serde_json::Value;

use super::faults::{AwsCall, Fault, Network};

/// The network's rule sees each write as the operation `PutObject`.
#[derive(Clone, Debug)]
pub struct FailingFiles {
    folder: Arc<LocalFileSystem>,
    network: Network,
    delayed: Arc<Mutex<Vec<(Path, PutPayload)>>>,
}

impl FailingFiles {
    pub fn new(folder: &std::path::Path, network: Network) -> Self {
        let folder = LocalFileSystem::new_with_prefix(folder).unwrap().with_automatic_cleanup(true);
        Self { folder: Arc::new(folder), network, delayed: Arc::default() }
    }

    pub async fn land_delayed(&self) {
        let delayed = std::mem::take(&mut *self.delayed.lock().unwrap());
        for (path, payload) in delayed {
            self.folder.put(&path, payload).await.unwrap();
        }
    }
}

#[async_trait]
impl ObjectStore for FailingFiles {
    async fn put_opts(
        &self,
        path: &Path,
        payload: PutPayload,
        options: PutOptions,
    ) -> Result<PutResult> {
        match self
            .network
            .fault_for(&AwsCall { operation: "PutObject".to_owned(), body: Value::Null })
        {
            None => return self.folder.put_opts(path, payload, options).await,
            Some(Fault::LoseReply) => drop(self.folder.put_opts(path, payload, options).await?),
            Some(Fault::Delay) => self.delayed.lock().unwrap().push((path.clone(), payload)),
            Some(Fault::Panic) => panic!("injected"),
            Some(_) => {}
        }
        Err(Error::Generic { store: "test", source: "injected".into() })
    }

    async fn put_multipart_opts(
        &self,
        path: &Path,
        options: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        self.folder.put_multipart_opts(path, options).await
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        self.folder.get_opts(path, options).await
    }

    fn delete_stream(
        &self,
        paths: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        self.folder.delete_stream(paths)
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.folder.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.folder.list_with_delimiter(prefix).await
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.folder.copy_opts(from, to, options).await
    }
}

impl std::fmt::Display for FailingFiles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.folder.fmt(formatter)
    }
}
