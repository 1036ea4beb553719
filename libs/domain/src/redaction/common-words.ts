/**
 * Words of six letters or more that are frequent in manuals, logs and questions, or usual as a stand-in for a secret.
 * Shorter words need no list, since every one of them counts as common.
 */
const COMMON_WORDS = new Set(
  `access account action active actual address administrator advanced against allowed already always android anonymous
  another anything application approve archive argument assets attribute automatic available backend backup before
  behavior benchmark between binary boolean branch browser bucket buffer bundle callback canary cancel cassandra
  certificate change changed changelog character checkout client closed cluster command comment commit common
  compile complete component config configuration confirm connect connection console constructor container content
  context continue convert cookie coverage create created credential current custom customer dashboard database default
  defined definition delete dependencies dependency deploy deployment deprecated description desktop detail develop
  developer development device different directory disable disabled docker document documentation domain download
  dynamic elastic elasticsearch element enable enabled encrypted endpoint engine environment example execute existing
  expected experimental export express expression extension external factory failed failure feature filename filter
  finished folder following foobar format frontend function gateway general generate generated generic github gitlab
  global google grafana handler header hidden history hotfix identifier ignore ignored implementation import include
  information initial insecure install instance integer integration interface internal invalid issuer javascript jenkins
  keycloak keyword kubernetes language latest legacy length library license literal loading localhost localstack
  location logger manager manual mariadb master member memory message method migration missing mobile mocked
  module mongodb multiple native network nightly normal nothing number object office offline online openai operation
  operator option optional oracle original output override package parameter parent parser passed passwd password
  pattern pending performance permission personal pipeline placeholder platform please plugin policy postgres postgresql
  prefix preview previous primary private process product production profile program project promise property protocol
  provider public publish punctuation python rabbitmq random readme readonly redacted reference refresh region register
  registry regular release remote remove replace report repository request require required resource response restart
  result return review runner running runtime sample sandbox schema script search second secondary secret secure security
  select server service session setting shared should signature simple single socket something source special sqlite
  stable staging standard started static status storage stream strict string success support symbol syntax system target
  template temporary tenant terminal tester testing timeout typescript ubuntu undefined unknown unused update updated
  upgrade upload upstream username validate validation variable verbose verify version warning webhook website window
  without worker workflow working workspace`.split(/\s+/),
);

export function isCommonWord(word: string): boolean {
  const lower = word.toLowerCase();
  const singular = lower.replace(/(?<![su])s$/, '');
  return singular.length < 6 || COMMON_WORDS.has(lower) || COMMON_WORDS.has(singular);
}
