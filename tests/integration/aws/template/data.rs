use serde_json::{Value, json};

use super::{TEMPLATE, properties, reference};
use crate::support::{App, Shard, click_line, files_in};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

#[tokio::test]
async fn the_tables_are_those_of_the_local_runner() {
    let app = App::on_aws().await;
    let [links, summaries, limits] =
        ["LinksTable", "SummariesTable", "LimitsTable"].map(Into::into);
    let names =
        linnet_store::TableNames { links, summaries, limits, index: Some("IndexTable".into()) };
    let backend = linnet_store::DynamoDb::new(aws_sdk_dynamodb::Client::new(&app.sdk()), names);
    backend.create_tables().await.unwrap();

    let calls = app
        .network()
        .take_calls()
        .into_iter()
        .filter(|call| !call.operation.starts_with("Describe"));
    let mut compared = Vec::new();
    for mut request in calls.map(|call| call.body) {
        let request = request.as_object_mut().unwrap();
        let declared = properties(request.remove("TableName").unwrap().as_str().unwrap());
        for (name, local) in request {
            // A global table's stream has no switch.
            local.as_object_mut().map(|parts| parts.remove("StreamEnabled"));
            assert_eq!(&declared[name], local, "{name}");
            compared.push(name.clone());
        }
    }
    let declared = ["LinksTable", "SummariesTable", "LimitsTable", "IndexTable"]
        .into_iter()
        .flat_map(|table| properties(table).as_object().unwrap().keys());
    let only_on_aws = ["Replicas", "PointInTimeRecoverySpecification"];
    let mut declared: Vec<_> =
        declared.filter(|name| !only_on_aws.contains(&name.as_str())).cloned().collect();
    declared.sort();
    compared.sort();
    assert_eq!(declared, compared);
}

#[test]
fn data_outlives_the_stack_but_not_a_failed_first_deploy() {
    for name in ["LinksTable", "SummariesTable", "ArchiveBucket", "HashingSecret"] {
        let resource = &TEMPLATE["Resources"][name];
        assert_eq!(
            [&resource["DeletionPolicy"], &resource["UpdateReplacePolicy"]],
            ["RetainExceptOnCreate", "Retain"]
        );
        assert!(
            !resource.to_string().contains("DeletionProtection"),
            "it would block the rollback"
        );
    }
    for table in ["LinksTable", "SummariesTable"] {
        assert_eq!(TEMPLATE["Resources"][table]["Type"], "AWS::DynamoDB::GlobalTable");
        let at_home = &properties(table)["Replicas"][0];
        assert_eq!(at_home["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"], true);
    }
    assert_eq!(
        properties("LinksTable")["StreamSpecification"]["StreamViewType"],
        "NEW_AND_OLD_IMAGES"
    );
}

#[test]
fn the_stream_is_encrypted_and_never_reuses_an_arn() {
    let stream = properties("ClickStream");
    assert_eq!(stream["StreamEncryption"]["EncryptionType"], "KMS");
    assert_eq!(stream["StreamModeDetails"]["StreamMode"], reference("StreamMode"));
    assert_eq!(stream["Name"], Value::Null);
}

#[test]
fn the_trigger_reads_in_order_from_the_start_and_never_gives_up() {
    let trigger = properties("ClickTrigger");
    for (name, value) in [
        ("StartingPosition", json!("TRIM_HORIZON")),
        ("ParallelizationFactor", json!(1)),
        ("MaximumRetryAttempts", json!(-1)),
        ("MaximumRecordAgeInSeconds", json!(-1)),
        ("FunctionResponseTypes", Value::Null),
    ] {
        assert_eq!(trigger[name], value, "{name}");
    }
    assert!(super::number(&trigger["MaximumBatchingWindowInSeconds"]) >= 1);
}

#[test]
fn secrets_are_generated() {
    for (name, secret) in super::all("AWS::SecretsManager::Secret") {
        assert!(secret["GenerateSecretString"]["PasswordLength"].as_i64() >= Some(32), "{name}");
    }
}

#[tokio::test]
async fn the_glue_table_describes_the_files_that_are_written() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.count(&mut Shard::new("clicks", 0), [click_line("/menu", "2030-01-02T03:00:00Z")]).await;
    let file = files_in(app.folder.path()).remove(0);
    let reader =
        ParquetRecordBatchReaderBuilder::try_new(std::fs::File::open(&file).unwrap()).unwrap();
    let schema = reader.schema();

    let table = &properties("ArchiveTable")["TableInput"];
    let columns = table["StorageDescriptor"]["Columns"].as_array().unwrap();
    // Two columns are only there for speed.
    assert_eq!(columns.len(), schema.fields().len() - ["millisecond", "tag_set"].len());
    assert_eq!(table["Parameters"]["classification"], "parquet");
    for column in columns {
        let field = schema.field_with_name(column["Name"].as_str().unwrap()).unwrap();
        let kind = match field.data_type().to_string().as_str() {
            "Boolean" => "boolean",
            "Int64" => "bigint",
            "Utf8" => "string",
            "List(Utf8, field: 'element')" => "array<string>",
            other => panic!("{other}"),
        };
        assert_eq!(column["Type"], kind);
    }
    assert_eq!(table["StorageDescriptor"]["Location"]["!Sub"], "s3://${ArchiveBucket}/clicks/");
    assert_eq!(
        [&table["PartitionKeys"][0]["Name"], &table["Parameters"]["projection.day.format"]],
        ["day", "yyyy-MM-dd"]
    );
    assert!(file.starts_with(app.folder.path().join("clicks/day=2030-01-02")));
}

#[test]
fn the_buckets_are_private_expire_and_keep_no_old_versions() {
    for (name, kept) in [
        ("ArchiveBucket", linnet_domain::Retention::ARCHIVE.to_string()),
        ("LogBucket", "7".into()),
    ] {
        let bucket = properties(name);
        let days = super::number(&bucket["LifecycleConfiguration"]["Rules"][0]["ExpirationInDays"]);
        assert_eq!(days.to_string(), kept);
        assert_eq!(bucket["PublicAccessBlockConfiguration"]["RestrictPublicBuckets"], true);
        assert_eq!(bucket["VersioningConfiguration"], Value::Null);
    }
}
