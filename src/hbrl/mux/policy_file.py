"""A mux as a policy: its inputs' order, with the twist_mux settings as its constants."""

from typing import Self

from hbrl.core.errors import InputError
from hbrl.mux.constants import MuxConstants, TwistMux, inputs_of
from hbrl.runs.policy_file import PolicyFile


class MuxFile(PolicyFile):
    """The structure outranks the priorities, among the inputs that may be reordered."""

    structure: list[str]
    """Every input, top layer first."""

    @classmethod
    def of(cls, mux: TwistMux) -> Self:
        """Store a mux in the order of its priorities."""
        return cls(task="mux", structure=mux.order(), constants=mux.model_dump())

    def mux(self) -> MuxConstants:
        """Return the mux, with priorities that give the structure."""
        return MuxConstants.read(self.constants).reordered(self.structure)

    def check(self, where: str) -> None:
        """Refuse a structure that leaves an input out, or moves one that may not move."""
        given = MuxConstants.read(self.constants, f"{where}constants.")
        given.check(f"{where}constants.")
        inputs_of(given).indices(self.structure, f"{where}structure")
        if (nearest := self.mux().order()) != self.structure:
            raise InputError(
                f"{where}structure: should hold every input, and move only neighbors that are in"
                f" constants.reorder; the nearest that does is {', '.join(nearest)}"
            )

    def describe(self) -> str:
        """List the inputs, with each lock above those that it masks."""
        mux = self.mux()
        movable = [name for band in mux.bands() for name in band]
        width = max(map(len, [*mux.topics, *mux.locks])) + 1
        lines = ["mux, top layer first:"]
        for name, source, lock in mux.layers():
            seconds = f"{source.timeout:g} s"
            if lock:
                place, rule = "lock", f"stops all below while {source.topic} is true"
                rule += f", or silent for {seconds}" if source.timeout else ""
            else:
                place = f"{self.structure.index(name) + 1}."
                rule = f"{source.topic}, " + (f"for {seconds}" if source.timeout else "for ever")
                rule += "" if source.priority else ", but never forwarded"
            mark = ", may be reordered" if name in movable and not lock else ""
            lines.append(
                f"{place:>4} {name + ':':<{width}} {rule} (priority {source.priority}{mark})"
            )
        return "\n".join(lines)
