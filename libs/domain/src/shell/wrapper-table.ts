/** How a program that runs another one is called. Lists of options are written as `readArguments` takes them. */
export interface Wrapper {
  readonly options: string;
  /** How many operands of its own come before the command. */
  readonly operands?: number;
  /** Options may follow operands. */
  readonly permutes?: true;
  /** `NAME=value` words may come before the command. */
  readonly assigns?: true;
  /** Options with which the command starts with no variables, and those that name one to remove. */
  readonly clears?: string;
  readonly unsets?: string;
  /** Options whose value is a script for a shell. */
  readonly script?: string;
  /** Options whose value is a file that it writes. */
  readonly writes?: string;
  /** Options with which it runs no command. */
  readonly idle?: string;
  /** Options that make it impossible to tell what it runs. */
  readonly opaque?: string;
  /** Options with which the command runs in another directory, or `true` if it may do so anyway. */
  readonly moves?: string | true;
  /** Options with which the command sees another file system, or `true` if it always does. */
  readonly reroots?: string | true;
  /** Given no command, it starts a shell. */
  readonly shellByDefault?: true;
}

const NAMESPACES = 'm? u? i? n? p? U? C? T? mount? uts? ipc? net? pid? user? cgroup? time?';
const ARCHITECTURE: Wrapper = {
  options: `v B F I L R S T X Z 3 verbose 32bit fdpic-funcptrs short-inode addr-compat-layout addr-no-randomize
    whole-seconds sticky-timeouts read-implies-exec mmap-page-zero 3gb 4gb uname-2.6 list`,
  idle: 'list',
  shellByDefault: true,
};
const SU: Wrapper = {
  options: `c= command= session-command= f fast g= group= G= supp-group= l login m p preserve-environment
    P pty s= shell= w= whitelist-environment=`,
  permutes: true,
  script: 'c command session-command',
  opaque: 's shell',
  moves: true,
  shellByDefault: true,
};
const TRACER: Wrapper = {
  options: 'c C d D f F i k n= q r S t T v w x y z Z a= b= e= I= l= o= O= p= P= s= u= E= output= trace= summary-only',
  writes: 'o output',
  opaque: 'E',
};
const PLAIN: Wrapper = { options: '' };

export const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map<string, Wrapper>(
  Object.entries({
    // The shell's own
    builtin: PLAIN,
    command: { options: 'p v V', idle: 'v V' },
    exec: { options: 'c l a=', clears: 'c', opaque: 'a' },
    noglob: PLAIN,
    nocorrect: PLAIN,
    repeat: { options: '', operands: 1 },

    // coreutils
    chroot: { options: 'groups= userspec= skip-chdir', operands: 1, reroots: true, shellByDefault: true },
    env: {
      options: `i 0 v u= C= S= a= ignore-environment null debug unset= chdir= split-string= argv0= block-signal?
        default-signal? ignore-signal? list-signal-handling`,
      assigns: true,
      clears: 'i ignore-environment',
      unsets: 'u unset',
      script: 'S split-string',
      opaque: 'S split-string a argv0',
      moves: 'C chdir',
    },
    nice: { options: 'n= adjustment= 0 1 2 3 4 5 6 7 8 9' },
    nohup: PLAIN,
    runcon: {
      options: 'c compute u= user= r= role= t= type= l= range=',
      operands: 1,
      opaque: 'c compute u user r role t type l range',
    },
    stdbuf: { options: 'i= o= e= input= output= error=' },
    timeout: { options: 'f p v k= s= foreground preserve-status verbose kill-after= signal=', operands: 1 },

    // util-linux
    choom: { options: 'n= adjust= p= pid=', idle: 'p pid', permutes: true },
    chrt: {
      options: `a b d e f i o r m p R v T= P= D= all-tasks batch deadline ext fifo idle other rr max pid reset-on-fork
        verbose sched-runtime= sched-period= sched-deadline=`,
      operands: 1,
      idle: 'p pid m max',
    },
    coresched: { options: 's= d= t= v source= dest= dest-type= verbose', operands: 1, permutes: true },
    enosys: { options: 's= i= l m syscall= ioctl= list list-ioctl' },
    flock: {
      options: `s x e u n o F w= E= c= shared exclusive unlock nonblock nb close no-fork verbose wait= timeout=
        conflict-exit-code= command=`,
      operands: 1,
      script: 'c command',
    },
    i386: ARCHITECTURE,
    ionice: { options: 't c= n= p= P= u= ignore class= classdata= pid= pgid= uid=', idle: 'p P u pid pgid uid' },
    linux32: ARCHITECTURE,
    linux64: ARCHITECTURE,
    nsenter: {
      options: `${NAMESPACES} a F Z t= S= G= r? w? W= all no-fork follow-context preserve-credentials target= setuid=
        setgid= root? wd? wdns=`,
      reroots: true,
      shellByDefault: true,
    },
    pipesz: { options: 'c e g i o q v f= n= s= check get quiet verbose stdin stdout stderr file= fd= set=' },
    prlimit: {
      options: `c? d? e? f? i? l? m? n? q? r? s? t? u? v? x? y? p= o= core? data? nice? fsize? sigpending? memlock? rss?
        nofile? msgqueue? rtprio? stack? cpu? nproc? as? locks? rttime? pid= output= noheadings raw verbose`,
      idle: 'p pid',
    },
    runuser: { ...SU, options: `${SU.options} u= user=` },
    script: {
      options: `a e f q c= E= m= o= B= I= O= T= t? append return flush force quiet command= echo= logging-format=
        output-limit= log-io= log-in= log-out= log-timing= timing?`,
      permutes: true,
      script: 'c command',
      writes: 'B I O T t log-io log-in log-out log-timing timing',
      shellByDefault: true,
    },
    setarch: ARCHITECTURE,
    setpgid: { options: 'f foreground' },
    setpriv: {
      options: `d dump nnp no-new-privs clear-groups keep-groups init-groups reset-env groups= inh-caps= ambient-caps=
        bounding-set= ruid= euid= rgid= egid= reuid= regid= securebits= pdeathsig= selinux-label= apparmor-profile=`,
      idle: 'd dump',
    },
    setsid: { options: 'c f w ctty fork wait' },
    su: SU,
    taskset: { options: 'a c p all-tasks cpu-list pid', operands: 1, idle: 'p pid' },
    uclampset: { options: 'a s R v m= M= p= all-tasks system reset-on-fork verbose pid=', idle: 'p pid s system' },
    uname26: ARCHITECTURE,
    unshare: {
      options: `${NAMESPACES.replace(/\b(\w)\?/g, '$1')} f r c R= w= S= G= fork map-root-user map-current-user map-auto
        keep-caps kill-child? mount-proc? map-user= map-group= map-users= map-groups= propagation= setgroups= root=
        wd= setuid= setgid= monotonic= boottime=`,
      moves: 'w wd',
      reroots: 'R root m mount',
      shellByDefault: true,
    },
    x86_64: ARCHITECTURE,

    // Others that are commonly installed
    busybox: PLAIN,
    caffeinate: { options: 'd i m s u t= w=' },
    chronic: { options: 'e v' },
    'cross-env': { options: '', assigns: true },
    'dbus-run-session': PLAIN,
    doas: { options: 'n s L u= C=', opaque: 's', idle: 'L C' },
    'dumb-init': PLAIN,
    eatmydata: PLAIN,
    fakeroot: { options: 'u unknown-is-real', shellByDefault: true },
    firejail: { options: 'quiet noprofile net?', shellByDefault: true },
    gosu: { options: '', operands: 1 },
    'ld.so': PLAIN,
    ltrace: TRACER,
    numactl: { options: 'a l i= m= N= C= p= all localalloc interleave= membind= cpunodebind= physcpubind= preferred=' },
    pkexec: { options: 'user= keep-cwd disable-internal-agent', moves: true, shellByDefault: true },
    proxychains: PLAIN,
    proxychains4: PLAIN,
    rlwrap: PLAIN,
    sshpass: { options: 'e v p= f= d= P=' },
    'su-exec': { options: '', operands: 1 },
    'ssh-agent': { options: 'c s d D k a= E= t=' },
    strace: TRACER,
    sudo: {
      options: `A b B E e H i K k l n N P S s v C= D= g= p= R= r= t= T= U= u= askpass background bell preserve-env?
        edit set-home login remove-timestamp reset-timestamp list non-interactive preserve-groups stdin shell validate
        close-from= chdir= group= host= prompt= chroot= role= type= command-timeout= other-user= user=`,
      assigns: true,
      idle: 'l list v validate',
      opaque: 'e edit i login s shell',
      moves: 'D chdir',
      reroots: 'R chroot',
    },
    time: { options: 'a p q v f= o= append portability quiet verbose format= output=', writes: 'o output' },
    tini: PLAIN,
    torsocks: PLAIN,
    toybox: PLAIN,
    unbuffer: { options: 'p' },
    valgrind: {
      options: 'q v quiet verbose tool? leak-check? track-origins? error-exitcode? log-file?',
      writes: 'log-file',
    },
    watch: {
      options: `b c C e g p r t w x d? n= q= beep color no-color errexit chgexit precise no-rerun no-title no-wrap exec
        differences? interval= equexit=`,
    },
    xargs: {
      options: `0 o p r t x a= d= E= e? I= i? L= l? n= P= s= null open-tty interactive no-run-if-empty verbose exit
        show-limits arg-file= delimiter= eof? replace? max-lines? max-args= max-procs= max-chars=`,
    },
    'xvfb-run': { options: 'a l n= s= auto-servernum listen-tcp server-num= server-args=' },
  } satisfies Record<string, Wrapper>),
);
