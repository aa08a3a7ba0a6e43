"""Cross-compiles a small AArch64 program, traces it under qemu, and asks llvm-mca for estimates."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CPUS = ("cortex-a55", "neoverse-n1", "neoverse-v2")


def tool(name: str, package: str) -> str:
    """Prefers version 19 of LLVM's tools, with which XNNPACK's figures were taken."""
    path = shutil.which(f"{name}-19") or shutil.which(name)
    return path or sys.exit(f"{name} not found; install {package} (Debian's name)")


def run(command: list[str], stdin: str | None = None) -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"status {done.returncode} from {shlex.join(command)}\n{done.stderr}")
    return done.stdout


def compiler_command(compiler: str) -> list[str]:
    gcc = tool("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")  # Clang links with its libraries
    if compiler == "gcc":
        return [gcc, "-Wno-psabi"]
    return [tool("clang++", "clang-19"), "--target=aarch64-linux-gnu"]


def cycles(assembly: str, cpu: str, iterations: int) -> int:
    """llvm-mca's estimate for running these instructions so many times."""
    report = run([tool("llvm-mca", "llvm-19"), "-mtriple=aarch64", f"-mcpu={cpu}",
                  f"-iterations={iterations}", "-instruction-info=0", "-resource-pressure=0"],
                 assembly)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])


class Probe:
    """A program whose function `probe` is of interest, and its disassembly."""

    def __init__(self, folder: Path, command: list[str], text: str) -> None:
        self.program = folder / "probe"
        source = folder / "probe.cpp"
        source.write_text(text)
        run([*command, "-static", str(source), "-o", str(self.program)])

        objdump = tool("llvm-objdump", "llvm-19")
        listing = run([objdump, "-d", "--no-show-raw-insn", str(self.program)])
        self.entry = int(re.findall(r"^(\w+) <probe>:", listing, re.M)[0], 16)
        self.code: dict[int, tuple[str, str]] = {}  # each address's mnemonic and operands
        for address, mnemonic, operands in re.findall(r"^ +(\w+):\s+(\S+)\t?(.*)", listing, re.M):
            # llvm-mca assembles its input and follows no branch, so any label will do.
            operands = re.sub(r"0x\w+ <.*>", "loop", operands).split("//")[0].strip()
            self.code[int(address, 16)] = (mnemonic, operands)

    def trace(self, arguments: list[str]) -> list[int]:
        """The address of each instruction that ran in the call of `probe`."""
        log = self.program.with_suffix(".log")
        run(["env", "QEMU_ONE_INSN_PER_TB=1", "QEMU_SINGLESTEP=1",  # the name before qemu 8.1
             tool("qemu-aarch64", "qemu-user"), "-cpu", "max,sve=off", "-d", "exec,nochain",
             "-D", str(log), str(self.program), *arguments])
        addresses = [int(pc, 16) for pc in re.findall(r"\[\w+/(\w+)/", log.read_text())]
        start = addresses.index(self.entry)
        return addresses[start:addresses.index(addresses[start - 1] + 4, start)]
