"""Made-up prose, source code and terminal output, so varied that no two passages are the same."""

import random

NOUNS = """account archive batch buffer cache channel client column config cursor digest entry event field filter folder
frame handle header index item job key layer limit lock manifest message node offset option order page parser path
payload policy queue reader record region reply request result route row rule schema session shard signal socket source
state stream table target task timer value version window worker writer""".split()  # noqa: SIM905
VERBS = """add apply build check close collect compare copy count decode drop encode fetch find flush format join load
merge move open parse read refresh remove render reset resolve retry save scan send sort split start update
write""".split()  # noqa: SIM905

# A capital letter after a $ is a name: F a function, T a type, A and B variables, N a number, W a few words.
CODE = {
    "py": (
        'def $F($A: list[$T], $B: int = $N) -> dict[str, int]:\n    """$W."""\n    result = {}\n    for item in $A:\n'
        "        if item.$B > $N and not item.closed:  # $W\n            result[item.name] = len(item.$A)\n"
        "    return result\n",
        "class $T:\n    def __init__(self, $A, $B=None):\n        self.$A = $A\n        self.$B = $B or []\n\n"
        "    def $F(self):\n        if not self.$A:\n"
        '            raise ValueError(f"$W: {self.$B!r}")\n        return sorted(self.$B)[:$N]\n',
    ),
    "ts": (
        "export async function $F($A: $T[], $B = $N): Promise<string[]> {\n  // $W\n"
        "  const found = await Promise.all($A.map((item) => item.load({ $B })));\n  if (found.length === 0) {\n"
        "    throw new Error(`$W: ${$B}`);\n  }\n  return found.filter(Boolean);\n}\n",
        "/** $W. */\nexport interface $T {\n  $A: string;\n  $B?: number;\n  $F(limit: number): void;\n}\n",
    ),
    "go": (
        "// $W.\nfunc (s *$T) $F(ctx context.Context, $A []string) (int, error) {\n\t$B := $N\n"
        "\tfor _, name := range $A {\n\t\tif err := s.open(ctx, name); err != nil {\n"
        '\t\t\treturn 0, fmt.Errorf("$W: %w", err)\n\t\t}\n\t\t$B++\n\t}\n\treturn $B, nil\n}\n',
        'type $T struct {\n\t$A string `json:"$A"`\n\t$B int64 // $W\n}\n',
    ),
    "rs": (
        "/// $W.\npub fn $F($A: &[$T], $B: usize) -> Result<Vec<u8>, Error> {\n"
        "    let mut out = Vec::with_capacity($N);\n    for item in $A.iter().take($B) {\n"
        '        out.extend(item.bytes().context("$W")?);\n    }\n    Ok(out)\n}\n',
    ),
    "sh": ('# $W\n$F() {\n  local $A="${1:-$N}"\n  grep -c "$B" "$$A" | sort -u || echo "$W" >&2\n}\n',),
    "yaml": ('$A:\n  name: "$W"\n  $B: $N\n  steps:\n    - run: make $F  # $W\n    - uses: ./$B\n',),
    "css": (".$A > .$B:hover {\n  /* $W */\n  margin: 0 $Npx;\n  color: var(--$B, #333);\n}\n",),
    "md": ("## $W\n\n$W, and `$F` returns a **$T**. $W.\n\n- `$A`: $W\n- `$B`: at most $N\n",),
}
SUFFIXES = ("py", "py", "py", "ts", "ts", "go", "go", "rs", "sh", "yaml", "css", "md")
SENTENCES = (
    "The $A is read before `$F` runs, so the $B still holds $N entries.",
    "I will $W, then run the tests again.",
    "This happens because `$T` does not $W.",
    "It is safer to **$W** than to change the $A.",
    "Nothing else calls `$F`, which leaves the $B as it was (about $N lines).",
    "We could also $W — but that would slow the $A down.",
    "See [the notes on the $A](https://example.com/$B/$N) for how to $W.",
    "If you would rather $W, tell me and I’ll do that instead.",
)
OUTPUT = (
    "tests/test_$A.py::test_$F PASSED [$N ms]",
    "src/$A/$B.py:$N:    return $F($A, limit=$N)",
    "-rw-r--r--  1 dev  dev  $N Mar  4 10:15 $A_$B.txt",
    "\x1b[32m✓\x1b[0m $W \x1b[2m($N ms)\x1b[0m",
    "ok  \texample.com/$A/$B\t0.$Ns",
    "INFO $T: $W, $B=$N",
)


class Words(random.Random):
    """A seeded source of text."""

    def phrase(self) -> str:
        noun, other = self.choices(NOUNS, k=2)
        return f"{self.choice(VERBS)} the {noun} of each {other}"

    def fill(self, template: str) -> str:
        a, b, c, d = self.choices(NOUNS, k=4)
        while "$W" in template:
            template = template.replace("$W", self.phrase(), 1)
        return (
            template.replace("$F", f"{self.choice(VERBS)}_{c}")
            .replace("$T", c.title() + d.title())
            .replace("$A", a)
            .replace("$B", f"{b}_{d}")
            .replace("$N", str(self.getrandbits(12)))
        )

    def size(self, typical: int) -> int:
        """Mostly near `typical`, and now and then many times that."""
        return 1 + min(int(typical * self.lognormvariate(0, 0.9)), 20 * typical)

    def token(self, length: int) -> str:
        return self.randbytes(length // 2).hex()

    def uuid(self) -> str:
        return "-".join(map(self.token, (8, 4, 4, 4, 12)))

    def paragraph(self, sentences: int = 3) -> str:
        return " ".join(map(self.fill, self.choices(SENTENCES, k=self.size(sentences))))

    def code(self, suffix: str, blocks: int) -> str:
        return "\n".join(map(self.fill, self.choices(CODE[suffix], k=self.size(blocks))))

    def output(self, lines: int) -> str:
        template = self.choice(OUTPUT)
        return "\n".join(self.fill(template) for _ in range(self.size(lines)))

    def answer(self) -> str:
        """Markdown with headings, lists, code and tables."""
        blocks = [self.paragraph()]
        for kind in self.choices(("text", "list", "code", "table"), (4, 3, 2, 1), k=self.size(2)):
            if kind == "text":
                blocks += [f"## {self.phrase().capitalize()}", self.paragraph()]
            elif kind == "list":
                blocks.append("\n".join(f"- {self.paragraph(1)}" for _ in range(self.size(3))))
            elif kind == "code":
                suffix = self.choice(SUFFIXES)
                blocks.append(f"```{suffix}\n{self.code(suffix, 1)}```")
            else:
                rows = (self.fill("| `$F` | $W | $N |") for _ in range(self.size(3)))
                blocks.append("\n".join(["| Name | Job | Calls |", "|---|---|--:|", *rows]))
        return "\n\n".join(blocks)
