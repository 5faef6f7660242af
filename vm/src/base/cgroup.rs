//! The limits of the process's control groups, in version 1, version 2 or a mixture (see `man 7 cgroups`).
#![forbid(unsafe_code)]

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

/// Gives a file's content, if there is such a file.
type ReadFile = fn(&Path) -> Option<Vec<u8>>;

pub(crate) struct Cgroups {
    memory: Option<Group>,
    cpu: Option<Group>,
}

/// The group that the process is in, for one controller.
struct Group {
    /// Its folder, and those of the groups above it that are mounted. The limits of all of them hold.
    folders: Vec<PathBuf>,
    is_version_2: bool,
    is_read_only: bool,
    read: ReadFile,
}

/// A line of `/proc/self/mountinfo`.
struct Mount<'a> {
    /// The group that is at the mount point.
    root: &'a str,
    point: &'a str,
    options: &'a str,
    file_system: &'a str,
    /// In version 1, the controllers are among these.
    file_system_options: &'a str,
}

impl Cgroups {
    pub(crate) fn find(read: ReadFile) -> Cgroups {
        let [memberships, mounts] =
            ["/proc/self/cgroup", "/proc/self/mountinfo"].map(|path| text_of(read, Path::new(path)));
        let find = |controller| Group::find(controller, &memberships, &mounts, read);
        Cgroups { memory: find("memory"), cpu: find("cpu") }
    }

    /// In bytes. Version 1 spells "no limit" as a huge number.
    pub(crate) fn memory_limit(&self) -> Option<u64> {
        let group = self.memory.as_ref()?;
        let file = if group.is_version_2 { "memory.max" } else { "memory.limit_in_bytes" };
        let limits = group.folders.iter().filter_map(|folder| group.text(folder, file).trim().parse().ok());
        limits.chain(group.inherited_memory_limit()).min()
    }

    /// How many processors the allowance of CPU time could keep busy, rounded up.
    pub(crate) fn processor_quota(&self) -> Option<NonZeroU32> {
        let group = self.cpu.as_ref()?;
        group.folders.iter().filter_map(|folder| group.processor_quota(folder)).min()
    }

    pub(crate) fn are_read_only(&self) -> bool {
        [&self.memory, &self.cpu].iter().all(|group| group.as_ref().is_some_and(|group| group.is_read_only))
    }
}

impl Group {
    fn find(controller: &str, memberships: &str, mounts: &str, read: ReadFile) -> Option<Group> {
        // A line is `number:controllers:path`, and version 2 has every controller that no other line names.
        let path_of = |controller| {
            let mut entries = memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
            entries.find(|(controllers, _)| lists(controllers, controller)).map(|(_, path)| Path::new(path))
        };
        let is_version_2 = path_of(controller).is_none();
        let path = path_of(if is_version_2 { "" } else { controller })?;
        let has_controller = |mount: &Mount| match mount.file_system {
            "cgroup2" => is_version_2,
            "cgroup" => lists(mount.file_system_options, controller),
            _ => false,
        };
        let mounts: Vec<Mount> = mounts.lines().filter_map(Mount::parse).filter(has_controller).collect();
        // A container may see its host's groups too, in some other place.
        let mount = mounts.iter().find(|mount| mount.point.starts_with("/sys/fs/cgroup")).or(mounts.first())?;
        let below_mount = path.strip_prefix(unescape(mount.root)).unwrap_or(Path::new(""));
        let point = unescape(mount.point);
        let folders = below_mount.ancestors().map(|group| point.join(group)).collect();
        Some(Group { folders, is_version_2, is_read_only: lists(mount.options, "ro"), read })
    }

    /// Version 1 also tells of the groups that are above the mount.
    fn inherited_memory_limit(&self) -> Option<u64> {
        let folder = self.folders.first().filter(|_| !self.is_version_2)?;
        let statistics = self.text(folder, "memory.stat");
        statistics.lines().find_map(|line| line.strip_prefix("hierarchical_memory_limit ")?.parse().ok())
    }

    /// With no limit, the quota is `max` or -1, and so does not parse.
    fn processor_quota(&self, folder: &Path) -> Option<NonZeroU32> {
        let number = |text: &str| text.trim().parse::<u64>().ok().filter(|number| *number > 0);
        let (quota, period) = if self.is_version_2 {
            let both = self.text(folder, "cpu.max");
            let (quota, period) = both.split_once(' ')?;
            (number(quota)?, number(period)?)
        } else {
            (number(&self.text(folder, "cpu.cfs_quota_us"))?, number(&self.text(folder, "cpu.cfs_period_us"))?)
        };
        NonZeroU32::new(quota.div_ceil(period).try_into().ok()?)
    }

    fn text(&self, folder: &Path, file: &str) -> String {
        text_of(self.read, &folder.join(file))
    }
}

impl Mount<'_> {
    /// `id parent device root point options [tags] - file-system source file-system-options`
    fn parse(line: &str) -> Option<Mount<'_>> {
        let (mount, file_system) = line.split_once(" - ")?;
        let mut mount = mount.split(' ');
        let mut file_system = file_system.split(' ');
        Some(Mount {
            root: mount.nth(3)?,
            point: mount.next()?,
            options: mount.next()?,
            file_system: file_system.next()?,
            file_system_options: file_system.nth(1)?,
        })
    }
}

/// Empty if the file cannot be read.
fn text_of(read: ReadFile, path: &Path) -> String {
    String::from_utf8_lossy(&read(path).unwrap_or_default()).into_owned()
}

fn lists(list: &str, item: &str) -> bool {
    list.split(',').any(|listed| listed == item)
}

/// The kernel writes these characters of a path in octal.
fn unescape(path: &str) -> PathBuf {
    path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The memory limit and the processor quota, on a machine that has just these files.
    macro_rules! limits {
        ($($path:literal = $text:literal,)*) => {{
            let cgroups = Cgroups::find(|path| {
                let files = [$(($path, $text)),*];
                files.iter().find(|(known, _)| path == Path::new(known)).map(|(_, text)| text.as_bytes().to_vec())
            });
            (cgroups.memory_limit(), cgroups.processor_quota().map(NonZeroU32::get))
        }};
    }

    #[test]
    fn version_2_takes_the_least_limit_above_the_process() {
        let limits = limits! {
            "/proc/self/cgroup" = "0::/pod/app\n",
            "/proc/self/mountinfo" = "20 1 0:2 / /host/cgroup rw - cgroup2 cgroup2 rw\n\
                                      21 1 0:2 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n",
            "/sys/fs/cgroup/pod/app/memory.max" = "max\n",
            "/sys/fs/cgroup/pod/memory.max" = "536870912\n",
            "/sys/fs/cgroup/pod/app/cpu.max" = "250000 100000\n",
            "/sys/fs/cgroup/pod/cpu.max" = "800000 100000\n",
        };
        assert_eq!(limits, (Some(512 << 20), Some(3)));
    }

    #[test]
    fn version_1_is_read_where_a_container_has_only_its_own_group_mounted() {
        let limits = limits! {
            "/proc/self/cgroup" = "5:cpuset:/\n4:cpu,cpuacct:/docker/a b\n3:memory:/docker/a b\n0::/\n",
            "/proc/self/mountinfo" = "20 1 0:2 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw\n\
                                      21 1 0:3 / /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n\
                                      22 1 0:4 /docker /my\\040cpu ro - cgroup cgroup rw,cpu,cpuacct\n\
                                      23 1 0:5 /docker/a\\040b /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
            "/sys/fs/cgroup/memory/memory.limit_in_bytes" = "9223372036854771712\n",
            "/sys/fs/cgroup/memory/memory.stat" = "cache 0\nhierarchical_memory_limit 268435456\n",
            "/my cpu/a b/cpu.cfs_quota_us" = "50000\n",
            "/my cpu/a b/cpu.cfs_period_us" = "100000\n",
            "/my cpu/cpu.cfs_quota_us" = "-1\n",
        };
        assert_eq!(limits, (Some(256 << 20), Some(1)));
    }

    #[test]
    fn missing_files_and_nonsense_limit_nothing() {
        assert_eq!(limits! { "/proc/self/cgroup" = "0::/\n", }, (None, None));
        let limits = limits! {
            "/proc/self/cgroup" = "0::/\n",
            "/proc/self/mountinfo" = "short\n21 1 0:2 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
            "/sys/fs/cgroup/memory.max" = "",
            "/sys/fs/cgroup/cpu.max" = "100000 0\n",
        };
        assert_eq!(limits, (None, None));
    }
}
