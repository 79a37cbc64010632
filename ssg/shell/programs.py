"""What programs do. This is only data: to teach ssg a program, add it to the rows that are true of it.

A name is in lower case, without its folder or `.exe`, and stands for the program behind any wrappers.
"""

from typing import Literal, NamedTuple


def names(text: str) -> frozenset[str]:
    """A set of programs or options, from a list with spaces between them."""
    return frozenset(text.split())


# Programs that run another.


class Wrapper(NamedTuple):
    """How to get past a wrapper's own arguments."""

    valued: str = ""
    """Its options that take a value."""
    operands: int = 0
    """How many words, such as a container's name, stand before the command."""
    markers: tuple[str, ...] = ()
    """If there are any, the command starts only after one of these."""


_PACKAGE_RUNNER = Wrapper(
    "--with --extra --group --python --project --directory --package --from --env-file --source -p -n -u -k"
)
_CONTAINER = Wrapper("-e --env --env-file -u --user -w --workdir --index", operands=1)
_AFTER_DASHES = Wrapper(markers=("--",))
REMOTE_WRAPPERS = {
    **dict.fromkeys(("docker exec", "docker container exec", "podman exec"), _CONTAINER),
    **dict.fromkeys(("docker compose exec", "docker-compose exec"), _CONTAINER),
    **dict.fromkeys(("kubectl exec", "oc exec"), _AFTER_DASHES),
    "ssh": None,  # It takes a script, and not a command.
}
WRAPPERS = {
    **REMOTE_WRAPPERS,
    **dict.fromkeys(("command", "exec", "nohup", "setsid", "stdbuf", "winpty", "rtk", "cross-env"), Wrapper()),
    **dict.fromkeys(("corepack", "fnm exec"), Wrapper("--using")),
    **dict.fromkeys(("sudo", "doas"), Wrapper("-u --user -g --group -p -C -D")),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper("-k --kill-after -s --signal")),
    **dict.fromkeys(("nice", "ionice", "watch"), Wrapper("-n -c")),
    "time": Wrapper("-f -o"),
    "env": Wrapper("-u --unset -C --chdir"),
    "xargs": Wrapper("-n -I -L -P -d -a -s -E"),
    "xvfb-run": Wrapper("-n -s"),
    "dotenv": Wrapper("-e -f"),
    "wsl": Wrapper("-d --distribution -u --user --cd"),
    "direnv exec": Wrapper(operands=1),
    **dict.fromkeys(("nix develop", "nix shell"), Wrapper(markers=("-c", "--command"))),
    **dict.fromkeys(("python -m", "py -m"), Wrapper()),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "c8", "nyc", "bundle exec", "mise exec", "mise x"), _PACKAGE_RUNNER),
    **dict.fromkeys(("npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bun x"), _PACKAGE_RUNNER),
    **dict.fromkeys(("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), _PACKAGE_RUNNER),
    **dict.fromkeys(("pixi run", "conda run", "pipx run", "coverage run", "devbox run"), _PACKAGE_RUNNER),
}
WRAPPER_PREFIXES = frozenset(name.rpartition(" ")[0] for name in WRAPPERS if " " in name)
OPTIONS_BEFORE_SUBCOMMAND = names("-f --file -n --namespace --context -p --project --directory --filter -C -W -X")
SSH = Wrapper("-b -c -D -E -F -i -J -l -L -m -o -p -R -S -W", operands=1)
SHELLS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "fish", "su"), r"-[a-z]{0,4}c[a-z]{0,4}"),
    **dict.fromkeys(("pwsh", "powershell"), r"(?i)-c(?:ommand)?"),
    "cmd": r"(?i)//?[ck]",
    "nix-shell": r"--run|--command",
}
"""With the option that a script follows."""

# What a program prints.

ECHOES = names("echo printf write-host write-output")
PRINT_FILES = names(
    "cat zcat tac nl head tail less more bat type get-content gc base64 xxd hexdump od strings json.tool"
)
"""Their operands are the files."""
SEARCHES = names("grep egrep fgrep zgrep rg ag select-string sls findstr")
QUOTE_FILES = PRINT_FILES | SEARCHES | names("jq yq cut awk sed sort tee diff")
"""What they print may be a part of a file."""
FILTERS = (QUOTE_FILES - {"diff"}) | names("tr uniq xargs column select-object out-string")
"""They pass on their input or their files, or a part of them."""
COMPARE_FILES = names("diff colordiff sdiff comm join paste")
"""They print lines of several files together."""
PRINT_FILES_IF_TOLD = {
    "unzip": r"-[a-z]*[pc][a-z]*",
    "tar": r"-?[a-zA-Z]*O[a-z]*|--to-stdout",
    "git": r"show|blame|cat-file",
    **dict.fromkeys(("gzip", "gunzip"), r"-[a-z]*c[a-z]*|--stdout"),
}
"""With the argument that tells each to."""
SECRET_STORES = {
    "op": r"read|(?:item|document) get",
    **dict.fromkeys(("pass", "gopass"), r"show|generate|[\w.@-]+/"),
    "bw": r"get|unlock|generate",
    **dict.fromkeys(("rbw", "keyring", "credstash"), r"get"),
    **dict.fromkeys(("lpass", "keepassxc-cli"), r"show"),
    **dict.fromkeys(("vault", "bao"), r"(?:kv )?(?:get|read)|operator init"),
    "chamber": r"read|env|export",
    "sops": r".*(?:-d\b|decrypt)",
    "gpg": r".*(?:-q?d\b|--decrypt)",
    "age": r".*(?:-d\b|--decrypt)",
    "ansible-vault": r"view|decrypt",
    "systemd-creds": r"cat|decrypt",
    "openssl": r"rand",
    "wg": r"gen",
    "pwgen": r"",
}
"""Tools that are all about secrets, and the arguments with which each prints one, though it names none."""
PRINT_SECRETS = {
    **SECRET_STORES,
    "aws": r".*(?:--with-decryption|kms decrypt|sts assume-role)",
    "dotnet": r"user-secrets list",
    "az": r".*(?:keys? (?:list|renew)|list-keys)",
    "netsh": r".*key=clear",
}
HANDLE_NO_SECRETS = names("""
    git ls find fd tree wc stat file du cd mkdir touch rm mv cp ln chmod chown test [ [[ export unset source . set
    which diff pytest jest vitest go cargo make mvn gradle pip uv brew apt apt-get tsc eslint ruff man for while
    md5 md5sum shasum sha1sum sha256sum sha512sum""")
"""A secret's name among their arguments is that of a file, a branch, a test or a package."""
DUMPS = {
    "an environment": (
        r"(?:(?:docker|podman|kubectl|oc) .* )?(?:env|printenv|export -p|declare -[px])(?: -0)?|set"
        r"|(?:get-childitem|gci|dir|ls) env:|cat /proc/\S+/environ|ps (?:aux)?e\w*"
        r"|(?:docker|podman)(?: container)? inspect(?!.* (?:-f|--format)).*|docker[ -]compose (?:-f \S+ )*config"
        r"|(?:kubectl|oc) .*(?:get (?:secret|configmap|cm)\S* .*-o ?=?(?:yaml|json)\b|config view).*"
        r"|(?:heroku config|railway variables|doppler secrets|netlify env:list|helm get values)(?: -.*)?"
        r"|dotnet user-secrets list.*"
        r"|(?:terraform|tofu) (?:show|state pull|output -json).*"
        r"|(?:git|npm|gcloud|aws) config\w* (?:-\S+ )*(?:-l|--list|list).*"
    ),
    "a database": (
        r"(?:\S+ )*?(?:pg_dump(?:all)?|mysqldump|mariadb-dump|mongoexport|dumpdata|dynamodb scan)\b.*"
        r"|sqlite3 .*\.dump.*"
        r"|(?=.*\b(?:psql|mysql|mariadb|sqlite3|duckdb|sqlcmd|bq|\w*sql\w*|\w*query)\b)(?=.*select \*).*"
        r"|mongo(?:sh)? .*\.find\(.*"
    ),
    "the shell's history": r"history(?: \d+)?",
}
"""Whole commands, in lower case, that print all of something."""

# What a program changes.

CHANGE_FOLDER = names("cd pushd set-location push-location")
CHANGE_NOTHING = names("cd echo printf cat head tail grep rg ls wc sort uniq cut tr jq pwd sleep true done fi")
REMOVE_FILES = names("rm del remove-item")
COPY_FILES = names("cp copy-item rsync ln")
SAVE_INPUT = names("tee set-content add-content out-file")
WRITE_FILES = REMOVE_FILES | COPY_FILES | SAVE_INPUT | names("mv truncate move-item rename-item")
"""They write or remove the files that are their operands."""
FETCH_FILES = {"curl": names("-o --output"), "wget": names("-O"), "tar": names("-C"), "unzip": names("-d")}
"""They save a download or unpack an archive, with the options that say where."""
TAKE_EDITS_BACK = (["hg", "revert"], ["svn", "revert"], ["jj", "restore"])
MANIFESTS = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile", "composer.json", "pubspec.yaml"]
"""Adding a dependency rewrites one of these."""
INTERPRETERS = names("python node ruby perl php bun deno")
FORMATTERS = {
    **dict.fromkeys(("ruff format", "black", "isort", "autopep8", "yapf"), ".py .pyi"),
    **dict.fromkeys(("gofmt", "goimports", "gofumpt", "go fmt", "golangci-lint fmt"), ".go"),
    **dict.fromkeys(("cargo fmt", "rustfmt"), ".rs"),
    "mix format": ".ex .exs .heex",
    "dotnet format": ".cs",
    "terraform fmt": ".tf",
    **dict.fromkeys(("prettier", "biome format", "deno fmt", "oxfmt", "clang-format", "dart format", "shfmt"), ""),
}
"""With the endings of the files that each rewrites, where those are few. Told only to check, one is a linter."""
FORMAT_ONLY_IF_TOLD = names("gofmt goimports gofumpt prettier clang-format shfmt autopep8 yapf") | {"biome format"}

# What a reviewer would want to know of. A pattern matches the start of a command's words.

AS_ROOT = names("sudo doas")
DOWNLOADS = names("curl wget iwr irm invoke-webrequest invoke-restmethod")
RUN_INPUT = INTERPRETERS | names("iex invoke-expression")
"""Given no script, they run what they are sent."""
MAKE_FILES = names("mkdir touch tee")
_TASK = r"(?:(?:npm|pnpm|yarn|bun)(?: run)?|make|just|task|mise(?: run)?)"
ADD_DEPENDENCIES = (
    r"(?!.* (?:-g|--global|--no-save)\b)"
    r"(?:(?:npm|pnpm|yarn|bun)(?: (?:--filter|-F|-C|--prefix|workspace) \S+)? (?:add|install|i)"
    r"|(?:uv|poetry|pdm|cargo|bundle|deno|dotnet|(?:dart|flutter) pub) add|go get|composer require|pipenv install)"
    r"(?: (?:-[DEdu]|--(?:save\S*|dev|exact|group \S+)))* [@\w]"
)
MIGRATE = (
    r"(?:alembic (?:up|down)grade|(?:python \S*manage\.py|django-admin|php artisan|flyway) migrate|flask db upgrade"
    r"|(?:rails|rake) db:(?:migrate|rollback|reset|drop)|prisma (?:migrate (?:dev|deploy|reset)|db push)"
    r"|drizzle-kit (?:migrate|push)|knex migrate:(?:latest|up|down|rollback)|(?:sqlx migrate|diesel migration) run"
    r"|mix ecto\.(?:migrate|rollback|reset)|supabase (?:db (?:push|reset)|migration up)|dotnet ef database update"
    rf"|wrangler d1 migrations apply|{_TASK} (?:db[:-](?:push|migrate)|migrate))(?: |$)"
)
DEPLOY = (
    r"(?:(?:terraform|tofu) (?:apply|destroy)|pulumi (?:up|destroy)|helm (?:install|upgrade|uninstall|rollback)"
    r"|kubectl(?: -\S+ \S+)* (?:apply|delete|rollout (?:restart|undo))|railway up|vercel --prod|docker push"
    r"|(?:vercel|netlify|fly|flyctl|firebase|serverless|cdk|sam|kamal|wrangler(?: pages)?|gcloud \w+) deploy"
    rf"|supabase functions deploy|(?:npm|pnpm|cargo|uv|poetry) publish|twine upload|{_TASK} deploy(?::prod\w*)?)(?: |$)"
)

# What a program's exit code says.

SELDOM_FAIL = names("""
    cd pushd popd echo printf export set source . true pwd mkdir sleep tail head tee cat
    set-location push-location pop-location write-host write-output select-object out-string tee-object""")
ALWAYS_SUCCEED = names("invoke-pester")
"""Test runners whose exit code is 0 though tests fail."""
ANSWER_BY_EXIT_CODE = names("grep rg find diff test [")
"""An exit code of 1 is an answer, and no failure."""
CHECKS: dict[Literal["test", "types", "lint", "build"], str] = {
    "test": """pytest, py.test, unittest, nose2, python manage.py test, django-admin test, tox, nox,
        go test, gotestsum, cargo test, cargo nextest run, jest, vitest, vitest run, mocha, ava, jasmine, karma start,
        playwright test, cypress run, ng test, react-scripts test, node --test, tsx --test, bun test, deno test,
        rspec, rails test, phpunit, pest, php artisan test, mix test, dotnet test, ctest, meson test, swift test,
        dart test, flutter test, zig build test, zig test, bazel test, sbt test, stack test, cabal test, bats, prove,
        invoke-pester""",
    "types": "mypy, pyright, basedpyright, ty check, pyrefly check, tsc, tsgo, vue-tsc, svelte-check, mix dialyzer",
    "lint": """ruff check, flake8, pylint, eslint, oxlint, biome check, biome lint, biome ci, stylelint, next lint,
        deno lint, go vet, golangci-lint run, staticcheck, cargo clippy, rubocop, mix credo, phpstan, shellcheck,
        actionlint, swiftlint, pre-commit run, lint-imports, dart analyze, flutter analyze""",
    "build": """go build, cargo build, cargo check, mix compile, dotnet build, swift build, zig build, cmake --build,
        ninja, bazel build, vite build, next build, deno check""",
}
PACKAGE_MANAGERS = names("npm pnpm yarn bun")
RUN_SEVERAL_TASKS = names("make mvn mvnw gradle gradlew xcodebuild")
TASK_RUNNERS = PACKAGE_MANAGERS | RUN_SEVERAL_TASKS | names("just task mise rake composer deno turbo nx poe mix vp")
"""They run what the project has defined under a name."""
