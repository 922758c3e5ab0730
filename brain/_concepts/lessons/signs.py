"""How shells, hosts and command-line parsers word their complaints.

Case and quotation marks are ignored. `{}` is the word complained of, `…` is any text, and `^` and `$`
are the ends of a line. Where several signs show, the kind that is listed first wins.
After a kind's name may follow what it is that was missing.
"""

MISUSE = {
    "refused": """
        <tool_use_error>blocked: {} | hook error | blocked by…hook | hook…denied this | blocked by policy
        permission to use…has been denied | denied by policy | ^command rejected
        cd to {} was blocked | was blocked. for security
        command substitution…is not allowed | ^blocked: {} | not in the list of allowed
    """,
    "glob": """
        no matches found: {} | no matches for wildcard {} | : bad pattern: {} | bash: no match: {}
    """,
    "equals": "^(eval):…: {} not found$ | ^zsh:… {} not found$",
    "reserved": "read-only variable: {} | {}: readonly variable | cannot overwrite variable {} because",
    "dialect": """
        token {} is not a valid statement separator | : bad substitution | missing file specification after
        the {} operator is reserved for future use | declare: {}: invalid option | unsupported use of {}
        : syntax error: {} unexpected | : source: not found | : [[: not found
    """,
    "backslash": "{}: no such file or directory | {}: command not found",
    "program": """
        command not found: {} | {}: command not found | : {}: not found$ | fish: unknown command: {}
        the term {} is not recognized | {} is not recognized as an internal | env: {}: no such file
        exec: {}: executable file not found | failed to spawn: {} | spawn {} enoent | command {} not found
        failed to run command {}: no such file | xargs: {}: no such file | make: {}: no such file
        {} was not found; run without arguments | no version is set for command {} | shim: {}$
        {}: commande introuvable | {}: befehl nicht gefunden | {}: comando não encontrado
        {}: orden no encontrada | {}: 未找到命令 | {}: コマンドが見つかりません
    """,
    "option": """
        illegal option -- {} | invalid option -- {} | unknown option -- {} | unrecognized option -- {}
        unknown shorthand flag: {} in | flag provided but not defined: {} | unknown switch {}
        unknown flag: {} | unknown flag {} | unknown long flag {} | unrecognized flag {} | invalid flag: {}
        unknown option: {} | unknown option {} | unknown options: {} | unknown switches {} | switch: {}
        unrecognized option: {} | unrecognized option {} | unrecognised option {} | bad option: {}
        invalid option: {} | invalid option {} | illegal option {} | unsupported option {}
        no such option: {} | no such option {} | option {}: is unknown | option {} not recognized
        unrecognized argument: {} | unrecognized arguments: {} | unrecognized command-line option {}
        unknown argument: {} | unknown arguments: {} | unknown argument {} | unexpected argument {}
        found argument {} which wasnt expected | unknown command-line option {} | unknown cli flag: {}
        unknown compiler option {} | unrecognized command or argument {} | the {} option does not exist
        the option {} does not exist | cannot be found that matches parameter name {} | {}: invalid option
        {}: unknown primary | unknown predicate {} | option {} is not supported | {} is not expected in this
        not an option: {} | invalid switch - {} | unknown parameter {} | unknown config option {}
        unrecognized switch: {} | nonexistent flag: {} | unsupported option name ({}) | {}: unknown option
        option {} has been removed | {} option has been removed | option {} was replaced by
    """,
    "subcommand": """
        unrecognized subcommand {} | unknown subcommand: {} | unknown subcommand {} | invalid subcommand {}
        unknown command: docker {} | unknown command: {} | unknown command {} | {}: unknown command
        no such command: {} | no such command {} | no such subcommand: {} | unrecognized command {}
        {} is not a…command | invalid choice: {} | the subcommand {} wasnt recognized | invalid operation {}
        could not find command {} | command {} is not defined | the command {} does not exist
        {} is misspelled or not recognized | expected command but got {} | no command named {}
    """,
    "script": """
        missing script: {} | script not found {} | couldnt find a script named {} | task not found: {}
        no rule to make target {} | no task {} found | task {} not found | task {} does not exist
        does not contain recipe {} | dont know how to build task {} | unknown lifecycle phase {}
        no plugin found for prefix {} | none of the selected packages has a {} script | unknown target {}
        could not find task {} | cannot find configuration for task {} | the task {} could not be found
        command {} not found | no workspaces found | cannot locate tasks that match {} | task {} is ambiguous
        unrecognized command {} | not a valid command: {} | could not find lane {} | no such task: {}
        no such target {} | no step named {}
    """,
    "project go.mod": "does not contain main module | cannot find main module | go.mod file not found",
    "project Go package": "no go files in",
    "project Cargo.toml": "could not find cargo.toml",
    "project package.json": """
        could not read package.json | enoent…package.json | no package.json | no_importer_manifest_found
        couldnt find a package.json | could not find a package.json | no project found in
    """,
    "project pyproject.toml": """
        could not find a pyproject.toml | no pyproject.toml found | neither setup.py nor pyproject.toml
    """,
    "project pom.xml": "there is no pom in this directory",
    "project Gradle build": "does not contain a gradle build",
    "project Gemfile": "could not locate gemfile",
    "project Makefile": "no targets specified and no makefile",
    "project Compose file": "no configuration file provided",
    "project git repository": "fatal: not a git repository",
    "project project file": """
        specify a project or solution file | couldnt find a project to run
        no rakefile found | no justfile found | no taskfile found | could not find a composer.json
        could not find a mix.project | no pubspec.yaml file found | could not find package.swift
        not appear to contain cmakelists.txt | error: no configuration files
    """,
    "setup": """
        externally-managed-environment | config files…are not trusted | .envrc is blocked
        dubious ownership | cannot connect to the docker daemon | failed to connect to the docker api
        please tell me who you are | please run:…auth login | you are not logged in
        unable to locate credentials | has no upstream branch | java_home is not set
        unable to locate a java runtime | no virtual environment found | run bundle install to install
        node_modules missing | couldnt find the node_modules state file
        running scripts is disabled on this system | migrations are pending | did not initialize yet
        please run terraform init | the input device is not a tty | must be run in an interactive terminal
        stdin is not a terminal | terminal is dumb, but editor unset
        a terminal is required to read the password | no default toolchain is configured
        the engine…is incompatible with this module | bad interpreter
        your ruby version is…but your gemfile | need to specify how to reconcile divergent branches
        can not approve your own pull request | is already used by worktree | is already checked out at
        can only install with an existing package-lock | this project is configured to use
        eunsupportedprotocol | release version…not supported | invalid target release
        unsupported class file major version | compiled by a more recent version of the java
        requires rustc | requires a different python | does not meet your requirement
        unknown file extension | require is not defined in es module
        cannot use import statement outside a module | codec cant encode character | gpg failed to sign
        refusing to allow an oauth app | missing required scopes | protected branch update failed
        you must first push the current branch | build constraints exclude all go files
        read-only file system | argument list too long | is being deprecated in favor of
        raw mode is not supported | could not open lock file…permission denied
        cannot be used without…frozen-lockfile | operation not permitted | err_pnpm_adding_to_root
        environment is non-interactive | not running interactively | aborted removal of modules
        device not configured | could not read username for | permission denied (publickey)
        you have already activated | initialization required
        module not installed | inconsistent dependency lock
        settings are not configured | apps arent loaded yet | allowed memory size of | heap out of memory
        executable doesnt exist at | sdk location not found | requires xcode, but active developer directory
        are not allowed on this repository | repository rule violations found | no default remote repository
        there is no tracking information | [type-empty] | must use import to load es module | err_require_esm
        top-level await is currently not supported | cannot be launched inside another
        eresolve | node.js version…is required | requires cgo | run conda init before | requires sdk version
        permission denied while trying to connect to the docker | environment variable not found
    """,
    "ignored": "paths are ignored by one of your .gitignore files",
    "continuation": "^(eval):…permission denied:$ | ^bash: line…:  : command not found",
    "executable": "permission denied: {} | {}: permission denied",
    "translation": """
        cannot find module /…/ | no such file or directory, open …:\\ | no such file or directory: /
    """,
    "module": """
        no module named {} | cannot find module {} | cannot find package {} | cannot load such file -- {}
        cant locate {} in @inc | there is no package called {}
    """,
    "in-place": """
        ^sed: 1: …command…expects | ^sed: 1: …invalid command code | ^sed: 1: …undefined label
        ^sed: 1: …extra characters at the end | ^sed: 1: …unterminated substitute | ^sed: cant read : no such
        ^sed: cant read s/
    """,
    "shim": "goto :error",
    "value": """
        unknown json field: {} | invalid value {} for | unrecognized file type: {} | could not add label: {}
        no bin target named {} | no test target named {} | no example target named {} | no such service: {}
        package id specification {} did not match | does not contain this feature: {} | invalid value: {}
        no projects matched the filters | project {} not found in root project | no package found with name {}
        could not find the selected project in the reactor: {} | does not contain a scheme named {}
        unable to find a device matching | unable to find a destination matching | role {} does not exist
        database {} does not exist | the config profile ({}) could not be found | context {} does not exist
        doesnt have a resource type {} | failed to load custom reporter from {} | invalid argument {} for
        field {} doesnt exist on type | doesnt accept argument {} | no such remote {} | unknown linters: {}
        project(s) {} not found
    """,
    "arguments": """
        accepts…arg(s), received | requires at least…arg | requires exactly…arg | too many arguments
        arguments are required | required arguments were not provided | required flag(s) | missing required
        error: missing argument | error: missing option | requires an argument | flag needs an argument
        cannot be used with | not allowed with argument | mutually exclusive
        illegal line count -- {} | illegal time format | must come before non-option
        unexpected argument {} | error parsing flag {} | cannot read file system information for %
        no library targets found | a positional parameter cannot be found
        only one…may be used | input must be provided | contains more than one project
        could not determine which binary to run | invalid argument/option | required when not running
    """,
    "syntax": """
        parse error near {} | syntax error near unexpected token {} | unexpected eof while looking for
        ^(eval):…unmatched | ^zsh:…unmatched | : event not found | unix shell quoting issues
        failed to parse jq expression | unknown file attribute
        syntax error: unterminated quoted string | ^parsererror: | regex parse error
        unexpected character after line continuation | expected unicode escape | backslash not last character
    """,
    "schema": """
        no such column: {} | no such table: {} | column {} does not exist | relation {} does not exist
        unknown column {} in | invalid column name {}
    """,
    "endpoint": "(http 404) | (http 405) | (http 422) | returned error: 404 | returned error: 405",
    "usage": "^usage: | ^usage of",
    "path": """
        no such file or directory: {} | {}: no such file or directory | cant cd to {} | cant open file {}
        no such file or directory, …{}$ | pathspec {} did not match | ambiguous argument {}: unknown revision
        bad revision {} | not a valid object name {} | invalid reference: {} | couldnt find remote ref {}
        stat {}: directory not found | file or directory not found: {} | cannot find path {} because
        the directory {} does not exist | manifest path {} does not exist | could not open input file: {}
        no such file or directory -- {} | no files matching the pattern {} | path {} does not exist
        unable to access jarfile {} | {}: no such file$ | cannot open {} | cannot find module {}
    """,
}

# Options that only GNU's versions of these programs have.
OPTION_HINTS = {
    "cat -A": "Use `-vet`.",
    "date -d": "BSD `date` has `-v` and `-j -f`.",
    "grep -P": "Use `-E`, or `perl -ne`.",
    "stat -c": "BSD `stat` has `-f`.",
}

# A tool that ran and reported on the code. No sign of misuse counts in the midst of this.
REPORT = """
    --- fail | ^failed …:: | assertionerror | assertion failed | test result: | tests run: | ^tests:
    ^ran…tests | examples,…failure | runs,…assertions | short test summary | failing tests: | failures!
    failed!…passed: | ^not ok | ^test files | passed in | =…failed in | ^(fail) | tests completed,
    failed to solve: | tests,…failure | executed…tests, with | files were modified by this hook
"""

# The call was right and the world was in the way. It teaches nothing, however often it happens.
STATE = """
    timed out | timeout | connection refused | connection reset | could not resolve host | temporary failure
    rate limit | service unavailable | bad gateway | econnreset | index.lock | conflict ( | [rejected]
    nothing to commit | no changes added | would be overwritten | already exists | unstaged changes
    address already in use | no space left | failed to connect | network is unreachable
    merge conflict | unmerged | not mergeable | eaddrinuse | temporarily unavailable | no checks reported
    no stash entries | no pull requests found | no such process | is now empty
"""

# The call never ran to its own end.
INTERRUPTED = """
    user doesnt want to | user rejected | rejected by user | interrupted by user | cancelled by user
    user cancelled | sibling tool call errored | cancelled: parallel tool call | aborted by user
    needs approval | requires approval | requested permissions to
"""

# Something that the call relies on was not there yet.
LACKING = """
    connection refused | econnrefused | cannot find | no such file | no such table | does not exist
    not found | no module named | not running
"""

# In the output of a call whose status was hidden, reason to doubt that it worked.
TROUBLE = "^error: | ^fatal: | ^usage: | ^traceback | no such file | (http 4 | ^npm error"

# A host's other tools: failures that teach nothing, and failures that are about one file or site.
TOOL_STATE = "timed out | timeout | rate limit | econnreset | status code 50 | no changes to make"
TOOL_TARGET = "does not exist | not found | no such file | status code | unable to fetch"

# What goes wrong with a host's other tools, and what to do about it.
TOOL_ADVICE = {
    "has not been read yet": "Read a file before changing it.",
    "has been modified since read": "Read the file again after anything else has changed it.",
    "string to replace not found | could not find the string to replace | failed to find expected lines": (
        "Read the lines again and copy them exactly, whitespace included."
    ),
    "matches of the string to replace": "Include enough of the surrounding lines to match only once.",
    "exceeds maximum allowed": "Read a large file in parts, or search it.",
    "illegal operation on a directory": "List a folder instead of reading it.",
}
