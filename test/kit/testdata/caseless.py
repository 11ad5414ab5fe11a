"""Mounts a folder that, like a Mac's disk, keeps each name as it was given but ignores case and Unicode form.

usage: caseless.py STORE MOUNT_POINT
"""
import os
import sys
import unicodedata

from fusepy import FUSE, Operations

STAT = "st_atime st_ctime st_mtime st_gid st_uid st_mode st_nlink st_size st_ino".split()
STATVFS = "f_bavail f_bfree f_blocks f_bsize f_favail f_ffree f_files f_frsize f_namemax".split()


def fold(name):
    return unicodedata.normalize("NFD", name).lower()


def real(path):
    """Returns the path in the store, with each name that exists spelt as it is there."""
    found = sys.argv[1]
    for name in filter(None, path.split("/")):
        if not os.path.lexists(f"{found}/{name}") and os.path.isdir(found):
            name = next((listed for listed in os.listdir(found) if fold(listed) == fold(name)), name)
        found += "/" + name
    return found


class Caseless(Operations):
    use_ns = True

    def getattr(self, path, fh=None):
        stat = os.fstat(fh) if fh else os.lstat(real(path))
        return {key: getattr(stat, key + "_ns" if key.endswith("time") else key) for key in STAT}

    def statfs(self, path):
        stat = os.statvfs(sys.argv[1])
        return {key: getattr(stat, key) for key in STATVFS}

    def readdir(self, path, fh):
        return [".", ".."] + [(name, self.getattr(f"{path}/{name}"), 0) for name in os.listdir(real(path))]

    def rename(self, old, new):
        if real(old) == real(new):
            return os.rename(real(old), real(os.path.dirname(new)) + "/" + os.path.basename(new))
        return os.rename(real(old), real(new))

    def create(self, path, mode, fi=None):
        return os.open(real(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(real(path), flags)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        return os.close(fh)

    def truncate(self, path, length, fh=None):
        return os.truncate(real(path), length)

    def chmod(self, path, mode):
        return os.chmod(real(path), mode)

    def utimens(self, path, times=None):
        return os.utime(real(path), ns=times) if times else os.utime(real(path))

    def mkdir(self, path, mode):
        return os.mkdir(real(path), mode)

    def rmdir(self, path):
        return os.rmdir(real(path))

    def unlink(self, path):
        return os.unlink(real(path))

    def link(self, new, old):
        return os.link(real(old), real(new))

    def symlink(self, path, target):
        return os.symlink(target, real(path))

    def readlink(self, path):
        return os.readlink(real(path))


os.umask(0)
FUSE(Caseless(), sys.argv[2], foreground=True, nothreads=True, use_ino=True, attr_timeout=0, entry_timeout=0)
