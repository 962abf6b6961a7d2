"""The step of a wheel's build that compiles the library and the commands."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("make"):
            raise SystemExit("crocket needs make; on Debian and Ubuntu, install build-essential")
        command = ["make", "--silent", "python", f"PYTHON={sys.executable}"]
        self.staged = None
        if version != "editable":
            self.staged = self._stage_package()
            # Relative, since make cannot take a space in a path.
            command.append(f"NATIVE=build/{self.staged.name}/native")
            build_data["force_include"][str(self.staged)] = "crocket"
        if subprocess.run(command, cwd=self.root).returncode:
            raise SystemExit("crocket's library could not be built; the cause is above")
        # The package uses only the stable ABI of Python 3.10, so one wheel serves every later one.
        build_data["tag"] = "cp310-abi3-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.staged:
            shutil.rmtree(self.staged)

    def _stage_package(self) -> Path:
        """A copy with stubs. In a checkout they would hide the sources that are being edited."""
        Path(self.root, "build").mkdir(exist_ok=True)
        staged = Path(tempfile.mkdtemp(dir=Path(self.root, "build"), prefix="wheel-"))
        built = shutil.ignore_patterns("native", "__pycache__")
        shutil.copytree(Path(self.root, "python/crocket"), staged, ignore=built, dirs_exist_ok=True)
        stubs = [sys.executable, "python/signatures.py", "--stubs", str(staged)]
        subprocess.run(stubs, cwd=self.root, check=True)
        return staged
