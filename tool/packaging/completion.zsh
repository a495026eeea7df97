#compdef unskip

local state line
local -a common filters configuring verbose own
common=(
    '(-C --directory)'{-C,--directory}'[run as if started there]:directory:_directories'
    '--config[read another configuration]:file:_files'
    '--state[keep the ledger there]:directory:_directories'
    '--format[output format]:format:(text json sarif markdown html)'
    '(-j --jobs)'{-j,--jobs}'[number of threads]:number:'
    '--help[show options and examples]'
)
filters=(
    '*--kind[show only these kinds]:kind:_sequence compadd - disabled-test tolerance broken-test skip'
    '*--verdict[show only these verdicts]:verdict:_sequence compadd - stale loose needed flaky unproven held'
    '*--sdk-version[show only these versions]:version:'
    '*:path:_files'
)
configuring=('*--option[pass it to the build system]:word:' '--preset[configure with this CMake preset]:preset:')
verbose=('(-v --verbose)'{-v,--verbose}'[show the output of builds as it comes]')
local branch='--branch[commit to this branch]:branch:' dry='--dry-run[change nothing]'
local fresh='--fresh[reuse no run]' annotate='--annotate[note the SDK version on what still fails]'
local narrow='--narrow[limit workarounds to the targets that need them]'

_arguments -C $common '--version[show the version]' \
    '1:command:(scan verify fix edit explain restore init doctor hook bot export import bisect)' '*::word:->words' && return
[[ $state == words ]] || return
case $line[1] in
scan) own=($filters '--since[check what came after it]:revision:' '--history[read git history]' '--no-cache[use no cache]') ;;
verify) own=($filters $configuring $verbose $fresh '--plan[print the builds, programs and runs; make none]') ;;
fix) own=($filters $configuring $verbose $branch $dry $annotate $narrow $fresh) ;;
bot) own=($configuring $verbose $branch $dry $annotate $narrow $fresh) ;;
bisect) own=($configuring $verbose $fresh '--test[find the release that broke this test]:name:' '*:id:') ;;
export) own=($configuring $verbose $branch $annotate $narrow $fresh '1:directory:_directories' '*:path:_files') ;;
import) own=($filters $configuring $verbose $branch $dry '1:directory:_directories') ;;
restore) own=($branch $dry '1:id:') ;;
explain) own=('1:id:') ;;
edit) own=($dry '*:place or id:_files') ;;
init) own=($configuring $dry) ;;
doctor) own=($configuring $verbose '--no-build[leave out the builds]') ;;
hook) own=('--install[install the hook]') ;;
esac
_arguments $common $own
