"""The other Linux machines that the runtime supports, and how to build and run for them here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    name: str
    triple: str

    @property
    def gcc(self) -> str:
        return f"{self.triple}-gcc"

    @property
    def emulator(self) -> list[str]:
        # The best AArch64 core signs return addresses; its own cipher is the quick one.
        core = ["-cpu", "max,pauth-impdef=on"] if self.name == "aarch64" else []
        # The loader would otherwise prefer a 32-bit C library of the host's.
        return [f"qemu-{self.name}", *core, "-L", f"/usr/{self.triple}",
                "-E", f"LD_LIBRARY_PATH=/usr/{self.triple}/lib"]


AARCH64 = Machine("aarch64", "aarch64-linux-gnu")
ARM = Machine("arm", "arm-linux-gnueabihf")
I386 = Machine("i386", "i686-linux-gnu")
RISCV64 = Machine("riscv64", "riscv64-linux-gnu")
CLANG_RISCV64 = f"clang --target={RISCV64.triple} -isystem /usr/{RISCV64.triple}/include"

# In this environment QEMU delivers a signal at any instruction. QEMU 8.1 renamed the setting.
STEPPING = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}
