//! Files that the libraries write here, with what programs are known to put in them.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::Arc;

use ::parquet::arrow::ArrowWriter;
use ::parquet::data_type::{Int96, Int96Type};
use ::parquet::file::metadata::ParquetMetaDataWriter;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_schema::Field;

use super::*;

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true)))
        .unwrap()
}

fn from_parquet(file: File) -> Result<Vec<String>> {
    parquet::read(
        Path::new("t"),
        file,
        "t",
        Wanted::All,
        &mut Stream::default(),
    )
    .map(|table| table.lines())
}

fn by_parquet(batch: &RecordBatch) -> Result<Vec<String>> {
    let file = tempfile::tempfile().unwrap();
    let mut writer = ArrowWriter::try_new(&file, batch.schema(), None).unwrap();
    writer.write(batch).and_then(|()| writer.close()).unwrap();
    from_parquet(file)
}

fn by_arrow(batches: &[RecordBatch]) -> Result<Vec<String>> {
    let mut file = tempfile::tempfile().unwrap();
    let options = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD));
    let schema = batches[0].schema();
    let mut writer = FileWriter::try_new_with_options(&file, &schema, options.unwrap()).unwrap();
    batches.iter().for_each(|b| writer.write(b).unwrap());
    writer.into_inner().unwrap();
    file.rewind().unwrap();
    ipc::read(
        Path::new("t"),
        file,
        "t",
        Wanted::All,
        &mut Stream::default(),
    )
    .map(|table| table.lines())
}

fn from_json(bytes: impl AsRef<[u8]>) -> Result<RawTable> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    json::read(
        Path::new("t"),
        &file,
        "t",
        Wanted::All,
        None,
        &mut Stream::default(),
    )
}

#[track_caller]
fn refused<T: std::fmt::Debug>(read: Result<T>, start: &str) {
    let error = read.unwrap_err().to_string();
    assert!(error.starts_with(start), "{error}");
}

#[test]
fn types_that_text_spells_in_one_way() {
    let field = Field::new("b", DataType::Int32, false);
    let inner: ArrayRef = Arc::new(Int32Array::from(vec![5, 6]));
    let outer = StructArray::new(
        vec![field].into(),
        vec![inner],
        Some(vec![true, false].into()),
    );
    let cents = Decimal128Array::from(vec![1250, -5]).with_precision_and_scale(9, 2);
    let batch = batch([
        (
            "time",
            Arc::new(Time64MicrosecondArray::from(vec![
                Some(52_200_000_000),
                None,
            ])),
        ),
        (
            "bytes",
            Arc::new(BinaryArray::from(vec!["Köln".as_bytes(), b"\x00\xff"])),
        ),
        ("large", Arc::new(UInt64Array::from(vec![u64::MAX, 1]))),
        ("single", Arc::new(Float32Array::from(vec![0.1, f32::NAN]))),
        ("price", Arc::new(cents.unwrap())),
        (
            "at",
            Arc::new(TimestampSecondArray::from(vec![-1, 0]).with_timezone("Asia/Tokyo")),
        ),
        (
            "word",
            Arc::new(DictionaryArray::<types::Int8Type>::from_iter([
                None,
                Some("x"),
            ])),
        ),
        ("a", Arc::new(outer)),
        ("none", Arc::new(NullArray::new(2))),
    ]);
    let expected = [
        "time|bytes|large|single|price|at|word|a.b|none",
        "14:30:00|Köln|18446744073709551615|0.1|12.5|1969-12-31 23:59:59||5|",
        "|00FF|1||-0.05|1970-01-01|x||",
    ];
    assert_eq!(by_parquet(&batch).unwrap(), expected);
    assert_eq!(by_arrow(&[batch]).unwrap(), expected);
}

#[test]
fn a_96_bit_time_may_be_far_off() {
    let file = tempfile::tempfile().unwrap();
    let schema = parse_message_type("message t { required int96 until; }").unwrap();
    let mut writer = SerializedFileWriter::new(&file, schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let julian_day = [Int96::from(vec![0, 0, 5_373_120])];
    column
        .typed::<Int96Type>()
        .write_batch(&julian_day, None, None)
        .unwrap();
    column.close().and_then(|()| group.close()).unwrap();
    writer.close().unwrap();
    assert_eq!(from_parquet(file).unwrap(), ["until", "9999-01-01"]);
}

#[test]
fn a_dictionary_offset_of_zero_is_none() {
    let batch = batch([("n", Arc::new(Int32Array::from(vec![7, 8, 7])))]);
    for has_dictionary in [false, true] {
        let file = tempfile::tempfile().unwrap();
        let properties = WriterProperties::builder().set_dictionary_enabled(has_dictionary);
        let writer = ArrowWriter::try_new(&file, batch.schema(), Some(properties.build()));
        let mut writer = writer.unwrap();
        writer.write(&batch).unwrap();
        let mut footer = writer.close().unwrap().into_builder().set_page_index(None);
        let mut groups = footer.take_row_groups();
        let chunk = &mut groups[0].columns_mut()[0];
        let changed = chunk.clone().into_builder().set_data_page_offset(4);
        *chunk = changed.set_dictionary_page_offset(Some(0)).build().unwrap();
        let footer = footer.set_row_groups(groups).build();
        ParquetMetaDataWriter::new(&file, &footer).finish().unwrap();
        assert_eq!(from_parquet(file).unwrap(), ["n", "7", "8", "7"]);
    }
}

#[test]
fn limits_hold() {
    let long = "x".repeat(limits::RECORD_BYTES + 1);
    let words = batch([("w", Arc::new(StringArray::from(vec!["x", &long])))]);
    refused(by_parquet(&words), "t, row 2, column w: the cell is larger");
    refused(by_arrow(&vec![words; 17]), "t: it unpacks to more than");
    let nulls = batch([("n", Arc::new(NullArray::new(1 << 26)))]);
    refused(by_arrow(&[nulls]), "t: it has more than");
}

#[test]
fn nesting_overflows_no_stack() {
    // The number of fields, with the root and the leaf, in groups of seven bits.
    for (levels, count) in [
        (126, &b"\x80\x01"[..]),
        (16_382, b"\x80\x80\x01"),
        (131_070, b"\x80\x80\x08"),
    ] {
        let group = b"\x35\0\x18\x01a\x15\x02\0".repeat(levels);
        let (root, leaf) = (b"\x48\x01r\x15\x02\0", b"\x15\x02\x25\0\x18\x01a\0");
        let footer = [
            b"\x15\x02\x19\xfc",
            count,
            root,
            &group,
            leaf,
            b"\x16\0\x19\x0c\0",
        ]
        .concat();
        let len = (footer.len() as u32).to_le_bytes();
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&[&b"PAR1"[..], &footer, &len, b"PAR1"].concat())
            .unwrap();
        let error = from_parquet(file).unwrap_err().to_string();
        assert!(error.contains("levels of fields"), "{error}");
    }
}

#[test]
fn json_keeps_every_field_and_digit() {
    let early = "{\"z\": 9007199254740993, \"a\": 1}\n".repeat(3000);
    let late = r#"{"a": 2.301, "z": "x", "in": {"b": true}, "tags": [1]}

        {"a": NaN, "in": null, "tags": 3}"#;
    let table = from_json(early + late).unwrap();
    let lines = table.lines();
    assert_eq!(lines[..2], ["z|a|in.b", "9007199254740993|1|"]);
    assert_eq!(lines[3001..], ["x|2.301|true", "||"]);
    assert!(matches!(table.columns[1], crate::raw::Cells::Real(_)));
    assert_eq!(table.origin.row(3001), "line 3003");
    assert_eq!(table.warnings, ["t.tags holds lists, and is left out"]);
}

#[test]
fn json_in_other_layouts() {
    let long = "é".repeat(400_000);
    let array = from_json(format!("[{{\"a\": \"{long}\"}},\r\n {{\n\"a\": 2}}]")).unwrap();
    assert_eq!(array.lines(), ["a", &long, "2"]);
    let western = from_json(b"{\"town\": \"Z\xfcrich\"}").unwrap();
    assert_eq!(western.lines(), ["town", "Zürich"]);
    assert!(from_json(" \n").unwrap().origin.is_blank && !from_json("[]").unwrap().origin.is_blank);
}

#[test]
fn faults_in_json_have_a_line() {
    for (second, cause) in [
        ("{'a': 1}", "this is not JSON"),
        ("{\"a\": 1", "a bracket is never closed"),
        ("\"a\"\n", "each row must be an object"),
        ("{\"a\": 1, \"a\": 2}", "the field \"a\" comes twice"),
        ("{\"a\": 1.2.3}", "\"1.2.3\" is not a number"),
    ] {
        refused(
            from_json(format!("{{\"a\": 1}}\n{second}")),
            &format!("t, line 2: {cause}"),
        );
    }
    refused(
        from_json("[{\"a\": 1},"),
        "t, line 1: a bracket is never closed",
    );
}

#[test]
fn damaged_json_gives_a_whole_table_or_an_error() {
    let row = "{\"a\": -1.5e3, \"b\": {\"c\": \"\\u00e9é\", \"d\": null}, \"e\": [{}, true]}\n";
    for seed in 0..2000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = row.repeat(3).into_bytes();
        for _ in 0..rng.usize(1..4) {
            let (at, from) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
            match rng.bool() {
                true => drop(bytes.drain(at..bytes.len().min(at + 8))),
                false => bytes.insert(at, bytes[from]),
            }
        }
        if let Ok(table) = from_json(bytes) {
            assert!(
                table.columns.iter().all(|cells| cells.len() == table.len),
                "seed {seed}"
            );
        }
    }
}
