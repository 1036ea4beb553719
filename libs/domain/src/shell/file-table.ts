import { nameSet } from './word.js';

/** What a program does with the files that it is given. Lists of options are written as `readArguments` takes them. */
export interface FileProgram {
  /** `copies` reads all but the last, which it writes. `changes` both reads and writes. */
  readonly operands: 'reads' | 'writes' | 'changes' | 'copies' | 'none';
  /** Only those that take a value, or that are named below, need to be listed. */
  readonly options?: string;
  /** Its first operand is no file, unless one of these options stands in for it. */
  readonly firstUnless?: string;
  /** Options whose value is a file that it reads, and those whose value it writes. */
  readonly reads?: string;
  readonly writes?: string;
  /** Options with which it also writes its operands. */
  readonly inPlace?: string;
  /** Given a folder, it may reach all that is in it. */
  readonly descends?: true;
}

const TARGET = { options: 't= S= target-directory= suffix=', writes: 't target-directory', descends: true } as const;
const SEARCH = 'e= f= m= A= B= C= regexp= file= max-count= after-context= before-context= context=';
const SEARCHES = { operands: 'reads', firstUnless: 'e f regexp file', reads: 'f file', descends: true } as const;

const TABLE: Readonly<Record<string, FileProgram>> = {
  [`cat tac rev less more bat zcat bzcat xzcat comm cmp base32 cksum md5sum sha1sum sha256sum sha512sum shasum wc`]: {
    operands: 'reads',
  },
  'source .': { operands: 'reads' },
  'head tail': { operands: 'reads', options: 'n= c= s= lines= bytes= pid=' },
  'base64 fold fmt nl': { operands: 'reads', options: 'w= width= wrap= b= s= v=' },
  'od xxd hexdump strings': { operands: 'reads', options: 'A= j= N= t= l= n= s= g= e=' },
  'cut paste': { operands: 'reads', options: 'b= c= d= f= bytes= characters= delimiter= fields=' },
  column: { operands: 'reads', options: 'c= o= s= N=' },
  uniq: { operands: 'reads', options: 'f= s= w=' },
  sort: { operands: 'reads', options: 'k= o= t= S= T= key= output= field-separator=', writes: 'o output' },
  diff: { operands: 'reads', options: 'C= U= I= x= exclude= label=', descends: true },
  'grep egrep fgrep zgrep': { ...SEARCHES, options: `${SEARCH} d= D= include= exclude= exclude-dir=` },
  rg: { ...SEARCHES, options: `${SEARCH} g= t= T= r= j= M= glob= iglob= type= type-not= replace= max-depth= sort=` },
  sed: {
    operands: 'reads',
    options: 'e= f= l= i? expression= file= in-place?',
    firstUnless: 'e f expression file',
    reads: 'f file',
    inPlace: 'i in-place',
  },
  'awk gawk mawk': { operands: 'reads', options: 'F= f= v= i= file=', firstUnless: 'f file', reads: 'f file' },
  jq: { operands: 'reads', options: 'f= from-file= indent=', firstUnless: 'f from-file', reads: 'f from-file' },

  'rm rmdir unlink shred': { operands: 'writes', descends: true },
  tee: { operands: 'writes' },
  touch: { operands: 'writes', options: 'd= r= t= date= reference=' },
  truncate: { operands: 'writes', options: 's= r= size= reference=' },
  mkdir: { operands: 'writes', options: 'm= mode=' },
  'chmod chown chgrp': { operands: 'writes', options: 'reference= w x r', firstUnless: 'reference w x r' },
  mv: { operands: 'changes', ...TARGET },
  'cp ln': { operands: 'copies', ...TARGET },
  install: { operands: 'copies', ...TARGET, options: `${TARGET.options} m= o= g= mode= owner= group=` },
  'scp rsync': { operands: 'copies', options: 'e= i= o= exclude= include= filter=', descends: true },

  curl: {
    operands: 'none',
    options: `d= F= H= K= T= o= X= u= A= b= c= e= m= w= data= data-ascii= data-binary= data-urlencode= json= form=
      header= config= upload-file= output=`,
    reads: 'K T config upload-file',
    writes: 'o output',
  },
  wget: {
    operands: 'none',
    options: 'i= O= o= input-file= post-file= body-file= output-document= output-file=',
    reads: 'i input-file post-file body-file',
    writes: 'O o output-document output-file',
  },

  // These look at names, or at no file at all.
  [`echo printf true false : sleep seq basename dirname export unset read set test [ ls stat du df tree find realpath
    readlink which type pwd cd pushd popd tr kill exit return wait eval trap local declare`]: { operands: 'none' },
};

export const FILE_PROGRAMS: ReadonlyMap<string, FileProgram> = new Map(
  Object.entries(TABLE).flatMap(([names, program]) => [...nameSet(names)].map((name) => [name, program] as const)),
);

const GIT_READS = { operands: 'reads', options: 'n= S= G= L= grep= author= since= until= format= pretty=' } as const;
const GIT_MESSAGE = { operands: 'none', options: 'm= F= message= file=', reads: 'F file' } as const;

/** By subcommand. One that is not listed is like an unknown program. */
export const GIT_FILES: ReadonlyMap<string, FileProgram> = new Map<string, FileProgram>([
  ...[...nameSet('show diff log blame cat-file add')].map((name) => [name, GIT_READS] as const),
  ...[...nameSet('commit tag merge')].map((name) => [name, GIT_MESSAGE] as const),
  ...[...nameSet('status check-ignore ls-files ls-tree rev-parse branch switch push pull fetch remote')].map(
    (name) => [name, { operands: 'none' }] as const,
  ),
  ['grep', { ...SEARCHES, options: SEARCH }],
  ['mv', { operands: 'changes', descends: true }],
  ['rm', { operands: 'writes', descends: true }],
  ['restore', { operands: 'writes', options: 's= source=' }],
]);
