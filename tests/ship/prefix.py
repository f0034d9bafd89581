"""An installed tree, and the environment in which a user's tools find it."""

import os
import shlex
import subprocess


def output_of(*command, status=0, **options):
    """Standard output, from a command that must end with that status."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if result.returncode != status:
        raise AssertionError(f"exit status {result.returncode} from {command}\n{result.stdout}{result.stderr}")
    return result.stdout


class Prefix:
    def __init__(self, root):
        self.root = root
        self.libraries = next(root.rglob("libdepverify.a")).parent
        self.environment = {
            **os.environ,
            "PATH": f"{root / 'bin'}:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(self.libraries),
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "CMAKE_PREFIX_PATH": str(root),
        }

    @classmethod
    def installed_from(cls, build, root):
        output_of("cmake", "--install", build, "--prefix", root)
        return cls(root)

    def run(self, *command, **options):
        return output_of(*command, env=self.environment, **options)

    def flags(self, *arguments):
        return shlex.split(self.run("pkg-config", "--cflags", "--libs", *arguments))
