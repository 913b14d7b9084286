//! `os.stat_result`.

use rustix::fs::Stat;

use crate::prelude::*;

pub struct Status(Stat);

pub type StatResult = Ref<Status>;

payload!(Status, STAT_RESULT);

py_type! {
    /// The status of a file. It also works as a tuple of its first ten fields, with whole seconds.
    pub static STAT_RESULT: Status = "os.stat_result" {
        methods: [FIELDS],
        slots: {
            len: |_: &StatResult| Ok(10),
            get_item: |status: &StatResult, key| status.to_tuple().as_value().get_item(key),
            iter: |status: &StatResult| status.to_tuple().as_value().get_iter(),
            repr: StatResult::repr,
        },
    }
}

// The widths of these fields differ between systems.
#[allow(clippy::unnecessary_cast)]
impl StatResult {
    pub fn new(stat: Stat) -> StatResult {
        Ref::alloc(Status(stat))
    }

    fn fields(&self) -> [i64; 10] {
        let Stat { st_mode, st_ino, st_dev, st_nlink, st_uid, st_gid, st_size, .. } = self.0;
        let [read, written, changed] = [0, 1, 2].map(|which| self.nanoseconds(which).div_euclid(1_000_000_000));
        [
            st_mode as _,
            st_ino as _,
            st_dev as _,
            st_nlink as _,
            st_uid as _,
            st_gid as _,
            st_size as _,
            read,
            written,
            changed,
        ]
    }

    fn nanoseconds(&self, which: usize) -> i64 {
        let stat = &self.0;
        let times = [
            (stat.st_atime, stat.st_atime_nsec),
            (stat.st_mtime, stat.st_mtime_nsec),
            (stat.st_ctime, stat.st_ctime_nsec),
        ];
        (times[which].0 as i64).saturating_mul(1_000_000_000).saturating_add(times[which].1 as i64)
    }

    fn to_tuple(&self) -> Tuple {
        Tuple::from(self.fields().map(Value::from))
    }

    fn repr(&self) -> PyResult<Str> {
        let names = "mode ino dev nlink uid gid size atime mtime ctime".split(' ');
        let shown: Vec<String> = names.zip(self.fields()).map(|(name, field)| format!("st_{name}={field}")).collect();
        Ok(format!("os.stat_result({})", shown.join(", ")).into())
    }
}

methods! { static FIELDS;
    /// The kind of file, and its permissions.
    @getter fn st_mode(status: &StatResult) -> i64 { Ok(status.fields()[0]) }
    /// The number of the file on its device.
    @getter fn st_ino(status: &StatResult) -> i64 { Ok(status.fields()[1]) }
    /// The number of the device.
    @getter fn st_dev(status: &StatResult) -> i64 { Ok(status.fields()[2]) }
    /// How many names the file has.
    @getter fn st_nlink(status: &StatResult) -> i64 { Ok(status.fields()[3]) }
    /// The number of the owner.
    @getter fn st_uid(status: &StatResult) -> i64 { Ok(status.fields()[4]) }
    /// The number of the group.
    @getter fn st_gid(status: &StatResult) -> i64 { Ok(status.fields()[5]) }
    /// The size in bytes.
    @getter fn st_size(status: &StatResult) -> i64 { Ok(status.fields()[6]) }
    /// When the file was last read, in seconds.
    @getter fn st_atime(status: &StatResult) -> f64 { Ok(status.nanoseconds(0) as f64 / 1e9) }
    /// When the file was last written, in seconds.
    @getter fn st_mtime(status: &StatResult) -> f64 { Ok(status.nanoseconds(1) as f64 / 1e9) }
    /// When the status last changed, in seconds.
    @getter fn st_ctime(status: &StatResult) -> f64 { Ok(status.nanoseconds(2) as f64 / 1e9) }
    /// When the file was last written, in nanoseconds.
    @getter fn st_mtime_ns(status: &StatResult) -> i64 { Ok(status.nanoseconds(1)) }
}
