/** The options with which a program runs other code, or writes a file of the caller's choice. */
export interface RiskyOptions {
  /** Single letters, which may hide in a cluster. */
  readonly short?: string;
  /** Letters whose value may be attached, so that the rest of their cluster is not options. */
  readonly valued?: string;
  /** Long options. Any abbreviation counts, and so does any ending where the name ends in `*`. */
  readonly long?: string;
  /** Harmless options that would otherwise pass for abbreviations. */
  readonly except?: string;
  /** Its long options may start with one dash, and it has no clusters. */
  readonly oneDash?: true;
  /** Subcommands that run or write whatever follows them. */
  readonly verbs?: RegExp;
  /** Operands that run code or write a file, wherever they stand. */
  readonly operands?: RegExp;
  /** What follows the first operand belongs to the script that it names. */
  readonly untilOperand?: true;
}

/** A `data:` URL, which carries a module's code in itself. URL parsers skip white space. */
export const DATA_URL = /(?:^|=)[\0- ]*d\s*a\s*t\s*a\s*:/i;

const COMPILER: RiskyOptions = {
  oneDash: true,
  long: 'o* B* MF* wrapper fplugin* specs Xclang Xlinker Wl,* output',
  operands: /^@/,
};
const PAGER: RiskyOptions = { short: 'oOk', valued: 'bhjpPtTxyz', long: 'log-file lesskey*', operands: /^\+.*[!|s]/ };
const EDITOR: RiskyOptions = { short: 'cSsuUwWe', long: 'cmd startuptime', operands: /^\+\D/ };
const NODE_PACKAGES: RiskyOptions = {
  short: 'c',
  long: 'call script-shell shell shell-mode node-options userconfig globalconfig git editor browser viewer onload-script init-module config.* use-yarnrc',
  except: 'global',
  verbs: /^(?:exe|x|explore|edit|node)$/,
  operands: /^(?:exec|dlx)$/,
};
const SSH: RiskyOptions = { short: 'oFEISD', valued: 'bcilmpJLRW' };
const MAKE: RiskyOptions = { short: 'Ef', valued: 'CIjloOW', long: 'eval file makefile', operands: /^[^-][^=]*=/ };
const AWK: RiskyOptions = {
  short: 'fEildDopW',
  valued: 'Fve',
  long: 'file exec include load dump-variables debug pretty-print profile',
};
const TAR: RiskyOptions = {
  short: 'IFgcxruA',
  valued: 'bCfHKLNTVX',
  long: `to-command use-compress-program checkpoint-action info-script new-volume-script rsh-command rmt-command
    index-file volno-file listed-incremental remove-files create extract get append update concatenate catenate delete`,
  except: 'checkpoint list',
};
const FD: RiskyOptions = { short: 'xX', valued: 'deEjStc', long: 'exec exec-batch' };
const LINTER: RiskyOptions = {
  short: 'ow',
  long: 'fix fix-only write output-file plugin rulesdir parser config add-noqa',
};
const TEST_RUNNER: RiskyOptions = {
  short: 'ur',
  valued: 't',
  long: 'update* outputFile* config require import globalSetup globalTeardown setupFiles* runner testRunner transform',
  operands: DATA_URL,
};

export const RISKY_OPTIONS: ReadonlyMap<string, RiskyOptions> = new Map<string, RiskyOptions>(
  Object.entries({
    // Text and files
    ack: { long: 'pager output ackrc' },
    ag: { long: 'pager' },
    awk: AWK,
    base64: { short: 'o', valued: 'wbi', long: 'output' },
    bat: { long: 'pager generate-config-file' },
    cloc: { oneDash: true, long: 'out report-file extract-with sql vcs' },
    cpio: { short: 'iopOF', long: 'extract create pass-through file rsh-command' },
    date: { short: 's', valued: 'dfIr', long: 'set' },
    dd: { operands: /^of=/ },
    diff3: { long: 'diff-program' },
    fd: FD,
    fdfind: FD,
    file: { short: 'C', valued: 'efFmP', long: 'compile' },
    find: { oneDash: true, long: 'delete fprint fprint0 fprintf fls' },
    gawk: AWK,
    gtar: TAR,
    bsdtar: TAR,
    iconv: { short: 'o', valued: 'ft', long: 'output' },
    install: { long: 'strip-program', except: 'strip' },
    // A filter can print the environment, and load files that no argument names.
    jq: {
      short: 'fL',
      long: 'from-file library-path run-tests',
      operands: /(?<![.\w])(?:env|ENV|import|include|modulemeta)\b/,
    },
    less: PAGER,
    man: { short: 'PHC', long: 'pager html config-file' },
    mawk: AWK,
    more: PAGER,
    nawk: AWK,
    patch: { short: 'oer', valued: 'dip', long: 'output ed reject-file' },
    rg: { short: 'z', valued: 'efgtT', long: 'pre hostname-bin search-zip' },
    sdiff: { short: 'o', long: 'output diff-program' },
    sed: { short: 'iIf', valued: 'el', long: 'in-place file' },
    shuf: { short: 'o', valued: 'in', long: 'output' },
    sort: { short: 'oT', valued: 'ktS', long: 'output compress-program temporary-directory files0-from' },
    split: { long: 'filter' },
    tar: TAR,
    tree: { short: 'oR', long: 'output' },
    uniq: {},
    xxd: {},
    yq: { short: 'is', valued: 'opI', long: 'inplace in-place split-exp*' },
    zip: { short: 'TO', long: 'unzip-command output-file' },

    // Editors and interpreters
    bun: { short: 'epr', long: 'eval print preload require import', verbs: /^(?:x|exec)$/, operands: DATA_URL },
    deno: { verbs: /^(?:eval|repl)$/, operands: DATA_URL },
    emacs: { oneDash: true, long: 'eval execute load l funcall f script' },
    ex: EDITOR,
    gdb: { oneDash: true, long: 'ex iex x ix eval-command init-eval-command command init-command' },
    lua: { short: 'eil', untilOperand: true },
    mysql: { short: 'e', valued: 'puhPD', long: 'execute pager tee init-command' },
    node: {
      short: 'eipr',
      long: `eval print interactive require import loader experimental-loader env-file* inspect*
        test-reporter-destination test-global-setup`,
      verbs: /^inspect$/,
      operands: DATA_URL,
      except: 'test test-reporter',
      untilOperand: true,
    },
    nvim: EDITOR,
    perl: { short: 'eEiMmd', valued: 'IF', untilOperand: true },
    php: {
      short: 'arBREdz',
      long: 'interactive run process-begin process-code process-end define',
      untilOperand: true,
    },
    psql: { short: 'oLf', valued: 'cdhpU', long: 'output log-file file', operands: /\\[!ogw|]|\bprogram\b/i },
    python: { short: 'ci', valued: 'mWX', untilOperand: true },
    ruby: { short: 'eir', valued: 'IF', untilOperand: true },
    sqlite3: {
      oneDash: true,
      long: 'cmd init',
      operands: /^\s*\.(?:sh|sy|o|lo|rea|ex|ba|sa)|writefile|load_extension|\bedit\s*\(/im,
    },
    tmux: { short: 'cf', verbs: /^(?!ls$|list-|has|capture|kill-|-)./ },
    vi: EDITOR,
    view: EDITOR,
    vim: EDITOR,

    // The network
    curl: {
      short: 'oODcK',
      valued: 'AbCdeEFHmrTuUwxXyYz',
      long: 'output output-dir remote-name* dump-header cookie-jar config trace trace-ascii stderr libcurl etag-save hsts alt-svc engine expand-*',
      except: 'cookie',
      operands: /%output\{/,
    },
    nc: { short: 'eco', long: 'exec sh-exec lua-exec output' },
    ncat: { short: 'eco', long: 'exec sh-exec lua-exec output' },
    rsync: { short: 'eM', long: 'rsh rsync-path remote-option log-file write-batch only-write-batch' },
    scp: SSH,
    sftp: { ...SSH, short: 'oFSDb' },
    socat: { operands: /(?:^|!!)(?:exec|system|shell):/i },
    ssh: SSH,
    wget: {
      short: 'OoaeP',
      long: 'output-document output-file append-output execute config use-askpass directory-prefix save-cookies',
    },

    // Builds and tests
    'c++': COMPILER,
    cargo: { short: 'Z', valued: 'pFj', long: 'config target-dir fix' },
    cc: COMPILER,
    clang: COMPILER,
    cmake: { short: 'EPC', valued: 'DSBGU' },
    eslint: LINTER,
    'g++': COMPILER,
    gcc: COMPILER,
    gmake: MAKE,
    go: {
      oneDash: true,
      long: `exec toolexec vettool o c w u ldflags gcflags gccgoflags overlay outputdir coverprofile cpuprofile
        memprofile blockprofile mutexprofile trace test.*`,
    },
    gofmt: { oneDash: true, long: 'w cpuprofile' },
    jest: TEST_RUNNER,
    make: MAKE,
    mocha: TEST_RUNNER,
    npm: NODE_PACKAGES,
    npx: { short: 'cp', long: 'call package script-shell shell node-options', untilOperand: true },
    pnpm: NODE_PACKAGES,
    prettier: LINTER,
    pytest: {
      short: 'poc',
      valued: 'kmrWn',
      long: 'basetemp junitxml junit-xml log-file debug override-ini config-file pdbcls',
    },
    ruff: LINTER,
    tsc: { oneDash: true, long: 'outFile outDir declarationDir generateTrace tsBuildInfoFile' },
    vitest: TEST_RUNNER,
    yarn: NODE_PACKAGES,
  } satisfies Record<string, RiskyOptions>),
);

const GIT_TRANSPORT = 'upload-pack receive-pack exec';

/** By subcommand, on top of `GIT_ANY`. `true` is a subcommand that runs or writes what it is told with any options. */
export const GIT_SUBCOMMANDS: ReadonlyMap<string, RiskyOptions | true> = new Map<string, RiskyOptions | true>(
  Object.entries({
    apply: { long: 'unsafe-paths build-fake-ancestor' },
    archive: { short: 'o', long: 'exec remote' },
    bisect: { verbs: /^(?:run|visualize|view)$/ },
    bugreport: true,
    bundle: { verbs: /^create$/ },
    'checkout-index': { long: 'prefix' },
    clone: { short: 'cu', valued: 'boj', long: `${GIT_TRANSPORT} config template separate-git-dir` },
    credential: true,
    daemon: true,
    diagnose: true,
    difftool: true,
    'fast-export': { long: 'export-marks' },
    'fast-import': true,
    fetch: { long: GIT_TRANSPORT },
    'fetch-pack': { long: GIT_TRANSPORT },
    'filter-branch': true,
    'for-each-repo': true,
    'format-patch': { short: 'o', long: 'output-directory' },
    grep: { short: 'O', valued: 'efABCm', long: 'open-files-in-pager', except: 'or' },
    help: { short: 'w', long: 'web' },
    hook: true,
    'index-pack': { short: 'o' },
    init: { long: 'template separate-git-dir' },
    instaweb: true,
    'ls-remote': { short: 'u', long: GIT_TRANSPORT },
    mailinfo: true,
    mailsplit: true,
    'merge-index': true,
    mergetool: true,
    'pack-objects': true,
    pull: { long: GIT_TRANSPORT },
    push: { long: GIT_TRANSPORT },
    'read-tree': { long: 'index-output' },
    rebase: { short: 'x', valued: 'sXSC', long: 'exec' },
    'remote-ext': true,
    'send-email': true,
    'send-pack': { long: GIT_TRANSPORT },
    submodule: { verbs: /^foreach$/ },
    'submodule--helper': true,
    svn: true,
    'web--browse': true,
  } satisfies Record<string, RiskyOptions | true>),
);

export const GIT_ANY: RiskyOptions = { long: 'output ext-diff', operands: /^ext::/ };
export const GIT_GLOBAL: RiskyOptions = { short: 'c', valued: 'C', long: 'config-env exec-path git-dir work-tree' };
