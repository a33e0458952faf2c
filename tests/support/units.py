# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded systemd services, with the oddities that people and their editors leave in them."""

import random

PROGRAM = "/usr/local/bin/lockstep-show-arguments"
FILES_DIRECTORY = "/etc/lockstep-units"
VARIABLES = ("A", "B", "C_1")
FLAGS = ("one", "two", "three")

_DIRECTORIES = (
    "/etc/systemd/system",
    "/run/systemd/system",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
)
_PLAIN = ("x", "a/b:1", "k=v,l=w", "é", "#c", "5%%")
_ODD = (
    *('"', "'", '"q r"', "'s t'", "\\", "\\\\", '\\"', "\\ ", "\\n", "\\x41", "\\303\\251", "\\u00e9", "\\q", "\\;"),
    *("$A", "${B}", "$$", "${A:-d}", "${", "$", "%n", "%p", "%j", "%t", "%H", "%z", "%", "%-", " ", "\t", "`", "="),
    *(" \\\n", "\\\n", " \\\n# note\n", " \\ \n", "\n", "\udcff", "\ufeff", '""'),
)


class Generator:
    """`oddity` is the share of choices that take an unusual turn."""

    def __init__(self, seed, name, oddity):
        self.random = random.Random(seed)
        self.name = name
        self.oddity = oddity

    def files(self):
        """By path: bytes, or a link's target as text."""
        pick = self.random.choice
        head = f"[Service]\nStandardOutput=file:{FILES_DIRECTORY}/{self.name}.out\n"
        files = {f"{pick(_DIRECTORIES)}/{self.name}.service": self._saved(head + self._settings() + self._command())}
        for _ in range(self.random.randint(0, 3)):
            stem = self._rarely(self.name, self.name.rpartition("-")[0] + "-")
            name = self._rarely(pick(["10-a.conf", "20-b.conf", "9.conf", "Z.conf"]), ".h.conf", "x.conf.bak", "x.CONF")
            command = self._rarely("ExecStart=\n", "") + self._command() if self.random.random() < 0.4 else ""
            text = self._rarely("[Service]\n", "", "[service]\n", "[Service] # x\n", "# x\n[Service]\n", " [Service]\n")
            content = self._saved(text + self._settings() + command)
            files[f"{pick(_DIRECTORIES)}/{stem}.service.d/{name}"] = self._rarely(content, "/dev/null", "/nowhere", b"")
        for name in ("a.env", "b.env"):
            files[f"{FILES_DIRECTORY}/{self.name}/{name}"] = self._saved(self._environment_file())
        return files

    def _rarely(self, usual, *odd):
        return self.random.choice(odd) if self.random.random() < self.oddity else usual

    def _saved(self, text):
        text = self._rarely(text, text.replace("\n", "\r\n"), "\ufeff" + text, text.rstrip("\n"))
        return text.encode("utf-8", "surrogateescape")

    def _value(self):
        return "".join(self._rarely(self.random.choice(_PLAIN), *_ODD) for _ in range(self.random.randint(1, 2)))

    def _flags(self):
        gap = self.random.choice([" ", " ", "  ", " \\\n  "])
        words = []
        for _ in range(self.random.randint(0, 3)):
            word = f"--{self.random.choice(FLAGS)}{self.random.choice('=== ')}{self._value()}"
            words.append(self._rarely(word, f"'{word}'", f'"{word}"'))
        return gap.join(words)

    def _settings(self):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            name, directory = self.random.choice(VARIABLES), f"{FILES_DIRECTORY}/{self.name}"
            if self.random.random() < 0.5:
                line = f'Environment="{name}={self._flags()}"'
                odd = (
                    f"Environment = {name}={self._flags()}",
                    f"Environment={name}='{self._flags()}' B=b",
                    "Environment=",
                )
                lines.append(self._rarely(line, *odd, f"UnsetEnvironment={name}", line.lower()))
            else:
                file = self._rarely(self.random.choice(["a.env", "b.env"]), "*.env", "[b].e?v", "none", "none*", "")
                line = f"EnvironmentFile={self.random.choice(['', '-', '-'])}{directory}/{file}"
                lines.append(
                    self._rarely(line, "EnvironmentFile=", "EnvironmentFile=a.env", line.replace(self.name, "%N"))
                )
        return "".join(f"{line}\n" for line in lines)

    def _command(self):
        words = [self._rarely(f"${name}", f"${{{name}}}", f"--x=${{{name}}}", f'"${name}"') for name in VARIABLES]
        words.append(self._flags())
        self.random.shuffle(words)
        prefix = self._rarely("", "-", "@", ":", "+", "-@", "!", "bin")
        return f"ExecStart={prefix}{PROGRAM} {'zero ' * ('@' in prefix)}{' '.join(words)}\n"

    def _environment_file(self):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            name, flags = self.random.choice(VARIABLES), self._flags()
            line = self.random.choice(
                [f'{name}="{flags}"', f'{name}="{flags}"', f"{name}={flags}", f"{name}='{flags}'"]
            )
            odd = (f"export {line}", f" {name} = {flags} ", f"{line} # note", f"# {line}", f"; x\\\n{line}", name)
            lines.append(self._rarely(line, *odd, f'{line} "more"'))
        return "".join(f"{line}\n" for line in lines)


def services(count, seed):
    """By name, the files of `count` services. A third are tidy, a third a little odd, a third very odd."""
    names = [f"lockstep{seed}x{number}-probe" for number in range(count)]
    return {name: Generator(name, name, (0, 0.08, 0.25)[index % 3]).files() for index, name in enumerate(names)}


def write(root, files):
    for path, content in files.items():
        target = root / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if isinstance(content, str):
            target.symlink_to(content)
        elif content is not None:
            target.write_bytes(content)
