# The platforms and words by which comments in any project are read. They count whether or not this pack is chosen.
version: 1
name: comments

platforms:
  - {tag: windows, pattern: 'Windows|WINDOWS|(?i:(?<=on )windows|win(?:32|64)|WoS|WoA)'}
  - {tag: linux, pattern: '(?i)linux|ubuntu'}
  - {tag: android, pattern: '(?i)android'}
  - {tag: macos, pattern: '(?i)mac ?os(?: ?x)?|osx|darwin|(?-i:[Mm]ac)'}
  - {tag: ios, pattern: 'iOS|IOS'}
  - {tag: qnx, pattern: '(?i)qnx'}
  - {tag: wasm, pattern: '(?i)wasm(?:32|64)?|webassembly|emscripten'}
  - {tag: freebsd, pattern: '(?i)free ?bsd'}
  - {tag: arm64, pattern: '(?i)arm64(?:ec|e)?|aarch64|armv[89](?:-?a)?|WoS|WoA|(?-i:ARM|Arm|(?<=[Oo]n |bit )arm)(?! Compute|[- ]?v7)'}
  - {tag: x86_64, pattern: '(?i)x86[-_ ]64|x64|amd64|x86(?!-32\b(?!-))'}
  - {tag: x86, pattern: '(?i)i[3-6]86|ia-?32|x86[-_]32(?!-)'}
  - {tag: arm32, pattern: '(?i)arm32|aarch32|arm[- ]?v7(?:-?a|l)?|armv6l?|armhf|armel|armeabi(?:-v7a)?'}
  - {tag: riscv, pattern: '(?i)risc[- ]?v(?:32|64)?|rv(?:32|64)[a-z]*'}
  - {tag: powerpc, pattern: '(?i)power ?pc(?:64(?:le)?)?|ppc(?:32|64(?:le|el)?)?|(?-i:POWER|Power)\d+'}
  - {tag: s390, pattern: '(?i)s/?390x?|IBM Z|z/Architecture'}
  - {tag: mips, pattern: '(?i)mips(?:32|64)?(?:el)?'}
  - {tag: hexagon, pattern: '(?i)hexagon(?! SDK)'}
  - {tag: gcc, pattern: '(?i)gcc\d*|g(?=\+\+)'}
  - {tag: clang, pattern: '(?i)(?:apple)?clang\d*(?!-(?:format|tidy))'}
  - {tag: msvc, pattern: '(?i)msvc\d*|visual (?:studio|c(?=\+\+))|vs ?20\d\d|cl\.exe'}
  - {tag: mingw, pattern: '(?i)mingw(?:32|64|-w64)?'}
  - {tag: 32-bit, pattern: '(?i)32[- ]?bit|(?<=on )32[- ]?bits|ILP32'}
  - {tag: 64-bit, pattern: '(?i)64[- ]?bit|(?<=on )64[- ]?bits|LL?P64'}
  - {tag: asan, pattern: '(?i)(?<!hw[- ])asan|(?<!hw[- ]|assisted )address[- ]?saniti[sz]er'}
  - {tag: tsan, pattern: '(?i)tsan|thread[- ]?saniti[sz]er'}
  - {tag: msan, pattern: '(?i)msan|memory[- ]?saniti[sz]er'}
  - {tag: ubsan, pattern: '(?i)ubsan|(?:undefined[- ]?behaviou?r|UB)[- ]?saniti[sz]er'}
  - {tag: hwasan, pattern: '(?i)hw[- ]?asan|(?:hw|hardware-assisted)[- ]?address[- ]?saniti[sz]er'}
  - {tag: debug, pattern: '(?i)debug(?= mode| build| config| only)|(?<=in |on )debug(?=[.,;:)]|$| and| or| since)'}
  - {tag: release, pattern: '(?i)release(?= mode| build| config| only)|(?<=in |on )release(?=[.,;:)]|$| and| or| since)'}
  - tag: optimised
    pattern: >-
      (?x) (?<=[-/])O(?:[1-4sxz]|fast) | (?<![-/])O[23](?!\() | (?i: (?<!non-|not\ )optimi[sz](?:ed|ing)(?=\ (?:build|binar|compil|config))
      | (?<=with\ |under\ )(?:compiler\ )?optimi[sz]ations?(?!\ (?:turned\ |are\ )?(?:off|disabled)|\ level\ 0) | (?<=when\ )optimi[sz](?:ed|ing)
      | (?<!graph\ )optimi[sz]ations?(?=\ (?:is\ |are\ )?(?:turned\ )?(?:on(?!\ \w)|enabled)|\ levels?(?!\ 0)) )
  - tag: unoptimised
    pattern: >-
      (?x) O0 | (?<=/)Od | (?i: (?:un|non-)optimi[sz]ed | (?<=without\ |no\ )(?:compiler\ )?optimi[sz]ations?
      | (?<!graph\ )optimi[sz]ations?(?=\ (?:is\ |are\ )?(?:turned\ )?(?:off|disabled)|\ level\ 0) )
  - {tag: valgrind, pattern: '(?i)valgrind'}

# What a failure needs in order to show, by its symptom or its circumstances. Each is a place of its own.
conditions:
  - tag: asan
    pattern: >-
      (?xi) use[-\ ]after[-\ ](?:free|return|scope|poison) | UAF | double[-\ ]free\w* | (?:invalid|bad)[-\ ](?:free|read|write)s?
      | (?:buffer|heap|container)[-\ ](?:over|under)(?:flow|run|read)s? | out[-\ ]of[-\ ]bounds?\ (?:memory|read|write|access)\w*
      | (?:read|writ|access)\w*\ (?:\w+\ )?(?:out[-\ ]of[-\ ]bounds|past\ the\ end|freed) | freed\ memory | dangling\ (?:pointer|reference)s?
      | (?:memory|heap)\ (?:error|corruption)s? | corrupts\ (?:the\ )?(?:heap|memory) | alloc-dealloc-mismatch
      | (?<!descriptor\ |fd\ |handle\ |state\ |thread\ )(?:mem)?leak(?:s|ed|ing)? | lsan | leak[-\ ]?saniti[sz]er
  - {tag: tsan, pattern: '(?i)data[- ]?races?|lock[- ]order[- ]inversion|unsynchroni[sz]ed (?:access|read|write)\w*'}
  - tag: ubsan
    pattern: >-
      (?xi) undefined[-\ ]behaviou?r | (?-i:UB) | signed[-\ ](?:integer[-\ ])?overflow | misaligned\ (?:address|load|store|pointer|access)
      | shift\ exponent
  - tag: debug
    pattern: >-
      (?xi) (?-i:assert(?=\()|DCHECK\w*) | assertion\ (?:[`'].*'\ )?failed | debug\ assert\w* | (?-i:[Aa]ssert(?:ion|s)?)\ (?:fail\w+\ )?(?:in|inside)(?!\ th(?:e|is)\ test)
      | (?:trip|hit|trigger|fire|violat|abort|die|crash)\w*\ (?:(?!test)\w+\ ){0,3}(?-i:assert(?:ion)?s?)
      | (?-i:[Aa]ssert(?:ion)?s?)\ (?:fires?|trips?|(?:are\ |is\ )?enabled)
      | (?:without|no)\ (?:-D)?NDEBUG | NDEBUG\ (?:is\ )?(?:not|un)\ ?(?:defined|set) | (?:in|for|with)\ (?:a\ )?debug\ (?:\w+\ )?builds?
  - tag: release
    pattern: >-
      (?x) (?<!ithout\ |[Nn]o\ |ithout\ -)D?NDEBUG(?!\ (?:is\ )?(?:not|un)\ ?(?:defined|set)) | RelWithDebInfo | MinSizeRel
      | [Aa]ssert(?:ion)?s\ (?:are\ )?(?:off|disabled|compiled\ out)
  - tag: parallel
    pattern: >-
      (?xi) in\ parallel | parallel\ (?:test\ )?(?:runs?|jobs|tests|testing|ctest) | ctest\ [^.]*-(?:j\d*|parallel) | (?<=\ -)j\ ?\d+
      | (?:runs?|running|tests)\ concurrently | (?:concurrently|at\ the\ same\ time)\ (?:as|with)\ (?:an)?other\ tests?
  - {tag: timezone, pattern: '(?i)time[- ]?zones?|daylight[- ]saving|summer time|(?-i:TZ|DST|UTC|GMT|[PEC][SD]T|CES?T|JST)|local time'}
  - {tag: locale, pattern: '(?i)locales?|decimal (?:comma|separator)|(?-i:LC_[A-Z]+|LANG|[a-z]{2}_[A-Z]{2})'}
  - tag: root
    pattern: >-
      (?xi) (?<!not\ run\ |not\ running\ |n't\ run\ |not\ |unless\ run\ )(?:(?:as|under)\ (?:the\ )?(?:root|super-?user) | (?:for|by)\ root)
      (?!\ (?:cause|dir|node|of|element)) | (?<=for\ the\ )root\ user | (?<=with\ |under\ )sudo | uid\ 0
  - tag: non-root
    pattern: >-
      (?xi) non-?root | unprivileged | (?:not|n't|unless|without)\ (?:(?:run|running|being)\ )?(?:as\ )?(?:root|sudo)(?!\ (?:cause|dir|node|of|element))
      | as\ an?\ (?:normal|ordinary|regular)\ user

words:
  # A sentence that says why a workaround is there.
  excuse: >-
    (?xi) \b(?: fail(?:s|ed|ing|ures?)? | crash\w* | segfaults? | segmentation\ fault | access\ violation | hangs?
    | times?\ out | broken | disabl\w+ | skip(?:s|ped|ping)? | unskip | re-?enable\w* | enable\ (?:this|it|when|once|after)
    | turn\ (?:(?:it|this|the\ test\w*)\ (?:back\ )?on | (?:back\ )?on\ (?:this|the)\ test\w*) | (?:numeric\w*\ )?instability\ (?:in|on)
    | limitation(?=\?) | (?:known|SDK|backend|driver|hardware)\ limitation | accuracy\ is\ (?:low|poor|bad)
    | flak[ye]\w* | inaccura\w+ | accuracy\ (?:issue|decrease|drop|loss|below|regress|degrad|problem)\w* | regress\w+
    | mismatch\w* | do(?:n't|es\ not|esn't)\ (?:match|support|work|pass) | not\ (?:yet\ )?(?:supported|implemented)
    | no\ longer\ support\w* | unsupported | (?:results?|outputs?)\ (?:differs?|are\ wrong|is\ wrong) | bugs?
    | (?:wrong|incorrect|bad)\ (?:results?|outputs?|values?) | work-?around | when\ (?:this\ is\ )?fixed
    | (?:will\ be|until\ \w+\ is|once\ \w+\ is)\ fixed | known\ issue | (?:issue|ticket)\ \#?\d+ | investigat\w+
    | (?:needs?|needed|requires?|required|increased?|relax(?:ed)?|loosen(?:ed)?|higher|larger|looser)\b.{0,40}\btolerance
    | (?:loosened|relaxed|widened)(?=\ (?:from|to|because|since|for|due|after)\b) | (?:raised|increased|bumped)\ from(?=\ [\d.]+e?-?\d)
    | tolerance\b.{0,40}\b(?:needed|required|adjusted|increased|raised|relaxed|to\ pass) )\b
    | ^(?:(?:it|this(?:\ test)?)\ )?(?:(?:has|causes)\ (?:an?\ )?(?:(?:memory\ )?leak|(?:data\ )?race|deadlock)s?|leaks\ memory|deadlocks)\b
    | ^(?:todo|fixme)(?:\([^)]*\))?:?\ fix(?:\ (?:this|it|me)(?:\ test)?)?(?:\.?$|\ (?:on|in|under)\ )
    | (?-i: \bERROR\b ) | \berror\ code\b | /issues/\d+ | \bunskip:\ keep\b
  # A line of pasted output. It counts only after an excuse.
  log: >-
    (?xi) ^(?: expected | actual | (?:got|input)(?=.*[\d:=]) | output | logs? | verbose | error | which\ is | where\ the | abs\( | qdq@
    | \w+\ QDQ\ val | starting\ stage | completed\ stage | works\ on | passes\ on | see\ http | https?: | \[ | < | \( | \d++(?!-?[a-z]) )
    | \d\.\d{4} | \b0x[0-9a-f]{3} | \w=[-\d] | \.(?:cc|cpp|h):\d+ | \w::\w
  # Output that nobody would type, so that it needs no excuse before it.
  printed: ' <[EWF]> |^\[(?:[EWF]:|\w*Error\])|\(err:? [-\d]|\d\.\d{12}.*\d\.\d{12}|^Expected val\b.*\d\.\d{12}'
  # A sentence that says what a test does.
  description: >-
    (?xi) ^(?: (?:this\ )?(?:tests?|checks?|verif(?:y|ies)|ensures?|validates?|exercises?|covers?|maps)\b
    (?!\ (?:is|was|are|has|fails?|failed|crashes|hangs|disabled|skipped|started|began|currently|now|still|needs?|requires?)\b)
    | make\ sure | (?:this\ is\ )?(?:an?\ )?(?:regression|negative)\ tests?\b(?!\ (?:is|fails|crashes|disabled)\b) )
  # A danger, something outside the project that the test needs, or an instruction to run it by hand. These hold a test
  # from any comment that counts for it.
  warning: >-
    (?xi) \b(?: (?:do\ not|don't|never|must\ not)\ (?:be\ )?(?:(?:re-?)?enabled?|turn\ (?:\w+\ )?on|run(?=\ (?:this|it|in|automatically|unless)\b|[.!:]|$))
    (?!.{0,40}\b(?:until|before|yet)\b) | (?:keep\ (?:it\ |this\ (?:test\ )?)?|(?:must|should|has\ to)\ (?:stay|remain)\ )(?:disabled|off|skipped)(?!.{0,40}\b(?:until|for\ now|while)\b)
    | (?<!non-|non\ )destructive | dangerous | irreversibl[ey] | bricks? | reboots\ the | (?:unsafe|not\ safe)\ to\ run | at\ your\ own\ risk
    | (?:wip|delet|eras|remov|overwrit|clobber|modif|chang|destroy|format|touch|drop|writ|reset|clear|kill)\w*\ (?:\S+\ ){0,4}
    (?:real|user's|developer's|your|production|live|system-wide|home\ (?:dir\w*|folder)|HOME|registry)(?![\ -](?:part|number|value|time))
    | wipes | (?:sends?|charges?|places?|posts?)\ (?:an?\ )?(?:real|actual) | costs\ (?:real\ )?money | (?:is|are|gets?)\ (?:billed|charged)
    | (?:needs?|requires?|uses|depends\ on|relies\ on)\ (?:(?:an?|the|real|live|running|working|local|external|valid|physical|special|access\ to)\ )*
    (?:network(?!\ (?:with|of|that|to))|internet|credentials|API\ (?:key|token)|root(?!\ (?:node|cause|element|of))|sudo|admin\w*|superuser|docker|display|X11|X\ server
    |(?:\w+\ )?(?:server|database|daemon)|hardware|a\ human|user\ (?:input|interaction)|licen[sc]e)
    | without\ (?:an?\ )?(?:network|internet) | (?:talks?|connects?)\ to\ (?:the\ |an?\ )?(?:real|live|production|internet|external) | downloads\ (?:\S+\ ){1,4}from
    | (?:run|enable|start|invoke|execute|use)d?\ (?:\S+\ ){0,3}(?:manually|by\ hand|on\ demand|explicitly) | \w*also_run_disabled_tests | no-skip | opt-in
    | (?:updat|re-?generat|rewrit|overwrit|refresh|record|accept)(?:es|s)\ (?:\S+\ ){0,2}(?:golden|baseline|snapshot)s? )\b
  # A cost, or another reason that is no fault. It holds a finding whatever else its own comment says.
  on_purpose: >-
    (?xi) \b(?: (?:micro-?)?bench(?:mark(?:ing)?)?s? | too\ slow | very\ slow | slow\ test | long[-\ ]running | speed
    | (?:too|very|is|are|it's|somewhat|rather|quite)\ (?:expensive|time[-\ ]consuming) | (?<=\()expensive
    | (?:expensive|time[-\ ]consuming)\ tests? | runs\ (?:for\ )?a\ long\ time
    | (?:takes?|taking|took|runs\ for|lasts)\ (?:(?:too|so|very|really|quite)\ long|a\ (?:\w+\ )?(?:long\ time|while)|too\ much\ time|ages|forever
    | (?:\S+\ ){0,4}(?:[\d~]*(?:min(?:ute)?|hour|hr)|day)s?) | manual(?:ly)? | by\ hand
    | (?:enough|too\ much|lots\ of|a\ lot\ of|(?:large|huge)\ amounts?\ of)\ (?:free\ )?(?:memory|RAM|disk) | (?:memory|resource|CPU)[-\ ](?:hungry|intensive|heavy)
    | (?:needs?|requires?|uses|takes|allocates|writes|downloads)\ (?:\S+\ ){0,3}(?:[\d.~>]+\+?\ ?[GT]i?B|gigabytes)
    | (?<!fails\ |failed\ |unable\ )to\ (?:accept|update|record|refresh|rebaseline)\ (?:\S+\ ){0,3}(?:golden|baseline|snapshot|output|expectation)s?
    | (?:CI|time|memory|resource|disk)\ constraints | (?:cannot|can't)\ (?:always\ run|run\ (?:\S+\ ){0,2}(?:always|every\ time))
    | on\ purpose | intentionally | deliberately | by\ design | disabled\ by\ default | perf(?:ormance)?\ (?:tests?|measure\w*)
    | (?:used|run|it|this|enable|only)\ to\ (?:re-?)?generate | ^(?:re)?generates | regenerates?
    | (?<!to\ |should\ |not\ |n't\ )(?:works?|pass(?:es)?),?\ but\ (?:is\ |are\ )?(?:disabled|skipped)
    (?=\ because\b(?!.*\b(?:fail|crash|hang|flak|bug|broken|until|yet)))
    | (?:^a|^|is\ a|just\ a|only\ a|data|table)\ ?generator | for\ debugging )\b
  # The same, unless the finding's comments also tell of a fault.
  need: >-
    (?xi) \b(?: (?:needs?|requires?)(?!\ (?:to|work|more\ work|updating|a\ rewrite|rewriting|porting)\b) | (?:not\ |un)available
    | only\ (?:for|useful|meant|makes\ sense|run|when) | meant\ (?:for|to\ be\ run) | slow(?!\ path) | expensive | costly | heavy | lengthy
    | [\d.]+\ ?[GT]i?B | gigabytes | stress | soak | exhaustive | nightly | interactive | optional | side[-\ ]effects | visual(?:ly)?\ inspect\w*
    | (?:an?|for|as)\ (?:example|demo\w*|illustration|documentation)(?=[.;]|$|\ of) | not\ (?:really\ )?a\ (?:real\ |unit\ )?test
    | takes?\ (?:\S+\ ){0,2}~?\d{2,}\ ?s(?:ec(?:ond)?s?)? | (?:a\ )?(?:person|human)\ (?:has\ to|must|to) | opens\ an?\ (?:window|browser|dialog)
    | ^(?:(?:it|this(?:\ test)?)\ )?(?:formats\ the\ (?:\w+\ )?(?:disk|drive|card|partition) | sends\ (?:an?\ )?(?:e-?mail|SMS)s? | erases | kills
    | (?:un)?installs | uploads | downloads | flashes | shuts\ down)
    | helper | utility | (?:used|use\ (?:it|this))\ to\ (?:estimate|measure|print|find|compare|tune|profile|debug) )\b
  # A tag or label of a group that runs only when it is asked for. A comment about a fault overrules it.
  opt_in: >-
    (?xi) (?<=[["]|\[\.)(?: integration | e2e | system | network | online | internet | interactive | stress | soak | long | large | huge | heavy
    | nightly | optional | extended | exhaustive | fuzz\w* | hardware | approvals? | requires?[-_\ :]\w+ | needs[-_\ :]\w+ )(?=[]"])
  on_purpose_name: >-
    (?x) (?:Bench(?:mark)?s?|Speed|Perf(?:ormance)?(?=Test|_|\b)|Regenerate|Slow|Print|Dump)(?![a-z])
    | (?<![A-Za-z])(?:(?:[Mm]icro|[Nn]ano)?bench(?:mark(?:ing)?)?s?|speed|perf|performance(?![\ _][a-z])|slow|BENCH(?:MARK)?S?|PERF|BM(?=_))(?![a-z])
    | Benchmarking | LongRunning
    | (?<![a-z](?=[a-z]))(?i:(?:update|write|rewrite|regen(?:erate)?|refresh|record|accept|bless)[_\ ]?(?:the[_\ ])?(?:golden|baseline|snapshot|expectation)|rebaseline)
    | (?:Generat(?:e|or)|Manual|(?<![A-Za-z])(?:generat(?:e|or)|manual))
    (?=\W|$|_?(?i:test|run|check|table|golden|data|reference|expected|file|corpus))
  flaky: '(?i)flak(?:y|ey|iness|es)|random|intermittent|sporadic|occasional|sometimes|non-?deterministic'
  # Text that ends just before a version which is not where the failure began.
  not_onset: >-
    (?xi) \b(?: still\ \w+ | fixed | fix\ in | resolved | works? | worked | working | pass(?:es|ed)? | until | before
    | (?<!not\ |longer\ )supported )\b (?:\ (?:fine|well|ok|on|in|with|by|as|of|the|since|from))* \ *$
  # A clause that names a platform where nothing fails.
  works: >-
    (?xi) (?<!not\ |n't\ |never\ |to\ |longer\ |stopped\ |yet\ |should\ |make\ it\ |make\ this\ |get\ it\ |get\ this\ )
    \b(?: works? | worked | working | pass(?:es|ed)? | fine | ok | not\ a\ problem | unaffected )\b
  # More ways to say that something goes wrong. They make a sentence count for places, but a cleanup leaves it alone.
  failure: >-
    (?xi) \b(?: races? | racy | deadlock\w* | leak(?:s|ed|ing)? | abort(?:s|ed|ing)? | dies | hang(?:ing)? | hung
    | time-?outs? | tim(?:ed|ing)\ out | wrong(?:ly)? | incorrect(?:ly)? | differs? | diverges? | off\ by | garbage
    | corrupt\w* | miscompil\w+ | misbehav\w+ | breaks | buggy | overflows | unstable | unreliable | imprecise
    | less\ (?:accurate|precise) | toleranc\w+ | intermittent\w* | sporadic\w* | non-?deterministic | out\ of\ memory
    | (?:not|n't|never|no\ longer|stopped)\ (?:yet\ )?(?:work(?:s|ing)?|pass(?:es|ing)?|run|compile|link|stable)
    | (?-i: SIG[A-Z]{3,4} | OOM ) )\b
  # What makes a skip under a condition, or an exclusion in the build, a workaround: its words name a fault.
  fault: >-
    (?xi) \b(?: fixme\w* | todo | xxx | bugs? | buggy | fail(?:s|ed|ing|ures?)? | crash\w* | seg\ ?fault\w*
    | segmentation\ fault | hang(?:s|ing)? | deadlock\w* | tim(?:es?|ed|ing)[-\ ]?outs? | broken | breaks | flak[yei]\w*
    | wrong\w* | incorrect\w* | inaccura\w+ | mismatch(?:es)? | regress\w+ | (?:known|accuracy|precision)\ (?:issue|problem)s?
    | (?:issue|ticket)\ \#?\d+ | (?:to|of|an?|has|have)\ (?:\w+\ ){0,2}issues? | temporar(?:y|ily) | for\ now | at\ (?:this\ time|the\ moment) | re-?enable\w* | work-?around
    | until\ (?:\w+\ ){1,6}(?:fixed|resolved) | miscompil\w+ | ICE | internal\ compiler\ error | not\ properly
    | (?:compil\w+|link\w*|runtime|fatal|memory|following)\ errors?
    | (?:not|\w+n't|cannot|never)\ (?:(?:yet\ |currently\ )?(?:work(?:s|ing)?|pass(?:ing)?|compile|link|match) | (?:\w+\ ){1,4}correctly)
    | non-(?:compiling|working) | unstable | unreliable | sporadic\w*
    | intermittent\w* | races? | leaks? )\b | /issues/\d+ | \bb/\d{6} | (?-i:\b[A-Z]{3,}-\d{3,}\b) | (?-i:[a-z](?:Flaky|Bug(?![a-z])))
    | \bunskip:\ keep\b
  # Words that only sound like a fault: something that the test needs is missing, or the failure is what it tests.
  capability: >-
    (?xi) \bfail(?:s|ed|ure)?\ to\ (?:load|open|create|initiali[sz]e|init|allocate|get|find|locate|query|connect|read|set|setup|start|map)\b
    | \b(?:load(?:ing)?|creation|initiali[sz]ation|init|allocation|setup|query|dlopen|mmap)\ (?:has\ )?failed\b
    | \b(?:expected|meant|supposed|designed|intended)\ to\ (?:fail|crash)\b | \b(?:should|must)\ fail\b | \bexpected\ failures?\b
    | \b(?:can|will)\ handle\b[^.]* | \bfailed\ with\ errno\b | \btest(?:s|ing)?\ (?:the|for|a)\ (?:failure|crash)\b
    | \bwon't\ (?:fix\b.*|work\ with\b) | \bwork\ without\b | \b(?:rather\ than|instead\ of)\ fail\w*
  # A skip's reason that names what the test needs. Only a fault in it, or a FIXME, TODO or bug beside it, overrules that.
  requirement: >-
    (?xi) \b(?: (?:needs?|requires?)(?!\ (?:to|a\ fix|fixing|investigation|more\ work|work)\b) | do(?:es)?(?:\ not|n't)\ have
    | not\ available | unavailable | specific\ to | can(?:no|')t\ test )\b
  # A comment that speaks for the tests after it.
  heading: >-
    (?xi) \b(?: (?:tests?|cases|everything|all|those|ones|entries)\ (?:\w+\ ){0,2}(?:below|that\ follows?|from\ here)
    | below\ (?:tests|cases) | (?:remaining|subsequent)\ (?:\w+\ )?(?:tests|cases) | (?:in|of)\ this\ (?:section|file|group)
    | the\ following\ (?:all\ )?(?:fail|crash|hang|are) )\b | ^from\ here\b

  # The lists below are matched against one word at a time. A word in any but `place` is no name, however it is spelt.
  # A word that joins others.
  stop: >-
    (?xi) ^(?: on | under | with(?:out|in)? | using | against | in(?:to|side)? | for | from | to | of | at | by | as | via | over
    | since | after | before | until | when(?:ever)? | where | while | if | unless | because | due | during | except | than
    | and | n?or | but | so | then | only | specific | too | also | either | which | whose | what | why | how | we | i | it | they
    | there | here | now | yet | again | still | not | see | like | e\.g | i\.e | etc | currently | sometimes | always | often
    | today | anymore | once | though | just | even | about | running | built | [a-z]+(?:ent|al|ab|ib|ous|om|ive|ic|ed|are|ost|ate|ing|ect|ight(?<!night))ly | todo | fixme | xxx | note | nb | hack | wip | no | none | nothing | something | everything | please | disable | enable
    | example | usage | log | warning | expected | me | ok | tbd | fyi | aka | vs )$
  # A place wherever it stands in a sentence about a failure.
  place: >-
    (?xi) ^(?: GPU | NPU | DSP | TPU | HTP | FPGA | CUDA | ROCm | TensorRT | OpenVINO | NNAPI | CoreML | XNNPACK | OpenCL
    | Vulkan | WebGPU | DirectML | qemu | simulator | emulator | wine | rosetta | (?-i:CI) | on-device | lsan | musl | (?:big|little)-endian
    | jetson | tegra | orin | xavier | snapdragon | exynos | adreno | mali | raspberry | rpi\d? | graviton\d? | nvidia | intel | amd | apple
    | solaris | illumos | aix | (?:open|net)bsd | haiku | fuchsia | zephyr | vxworks | freertos | cygwin | msys2? | wsl2? | alpine | debian
    | fedora | centos | rhel | docker | travis | appveyor | jenkins | xcode | nvcc | ic[cx] | neon | sve2? | sparc(?:64)? | loongarch(?:64)?
    | [AHV]100 | iphone | ipad | nfs | tmpfs | DML | AVX(?:2|-?512\w*)? | (?:qc[sm]|sm|sa|sdm|sc|msm|mt|rk|bcm)\d{3,4}[a-z]{0,2} )$
  # A kind of place, which the words before it name.
  place_noun: >-
    (?xi) ^(?: (?:board | device | chip(?:set)? | SoC | backend | EP | provider | delegate | accelerator | processor | platform
    | machine | system | host | target | runner | bot | server | phone | simulator | emulator | VM | container | build
    | config(?:uration)? | compiler | toolchain | driver | architecture | environment | distro | runtime | devkit )s?
    | hardware | silicon | [es]i?mulation | production | workstations? | (?-i:CPUs|GPUs) )$
  # A word that adds nothing to a name.
  filler: >-
    (?xi) ^(?: the | an? | our | its | their | this | that | these | those | some | certain | several | many | most | all | any
    | every | each | both | other | few | older | newer | old | new | latest | recent | current | real | actual | physical
    | SDKs? | versions? | releases? | later | newest | earlier | above | higher | up | mode | execution )$
  # A word for the input, the time, a format or a part of the code.
  input: >-
    (?xi) ^(?: (?:input | output | tensor | weight | shape | size | rank | dim(?:ension)? | value | element | number | string
    | array | vector | list | buffer | image | model | graph | node | op(?:erator|eration)? | opset | layer | kernel | filter
    | channel | row | column | stride | pad | scale | offset | type | layout | format | length | width | height | range | file
    | key | argument | parameter | attribute | scalar | constant | initializer | pointer | address | integer | float | double
    | byte | bit | char(?:acter)? | word | zero | one | result | case | test | sample | seed | sequence | table | tree | set | map
    | accumulator | counter | sum | path | line | item | entry | field | name | token | message | request | step | edge | tie
    | run | call | attempt | iteration | pass | time | second | minute | retry | exit | error | failure | exception | assert(?:ion)?
    | condition | circumstance | load | thread | read | write | insert | update | copy | move | return | check | day | limit
    | timeout | overflow | underflow | mismatch | duplicate | denormal | subnormal | NaN | inf | null(?:ptr)? | reason
    | (?:mon|tues|wednes|thurs|fri|satur|sun)day | change | commit | issue | ticket | reference | use | warning | code )(?:e?s)?
    | data | indices | index(?:es|ing)? | ax[ei]s | matri(?:x|ces) | batch(?:es)? | bias(?:es)? | entries | boundar(?:y|ies) | text
    | padding | broadcast\w* | quanti[sz]\w+ | precision | accuracy | arithmetic | math | rounding | infinit[ey] | unicode | memory
    | large(?:r|st)? | small(?:er|est)? | big(?:ger)? | huge | tiny | long | short | wide | narrow | deep | empty | odd | negative
    | positive | (?:un)?signed | (?:in)?valid | malformed | missing | (?:un)?aligned | dynamic | static | random | extreme | multiple
    | single | mixed | sparse | dense | nested | (?:un)?sorted | (?:a)?symmetric | non-[a-z]+ | per-[a-z]+ | first | third | last
    | next | final | subsequent | repeated | two | three | more | less | fewer | high | low | heavy | same | different | default
    | purpose | average | occasion | demand | startup | start | shutdown | teardown | setup | cleanup | close | open | free | delete | init\w*
    | (?:de|con)struction | creation | completion | success | reload | restart | rerun | reuse | resize | access | inference
    | finali[sz]\w+ | compil(?:e|ation) | validation | stress | pressure | contention | investigation | review | development
    | discussion | hood | top | hold | master | main | trunk | head | now | debugging | training | (?-i:[a-z]{3,}[st]ions?) | EOF | OOM | UTF-?\d* | ASCII | JSON | ONNX
    | XML | YAML | TOML | HTML | CSV | PDF | PNG | JPE?G | SQL | CR | LF | CRLF | BOM | UR[LI]s? | APIs? | ABI | HTTPS?\d? | TCP | UDP | TLS | SSL | DNS | IP(?:v[46])?
    | IDs? | UUIDs? | IO | PR | MR | CPU | RAM | [KMGT]i?B | STL | RAII | NUL | RGBA? | YUV | MD5 | CRC-?\d* | SHA-?\d* | AES-?\d* | base64 | ISO | IEEE | RFC-?\d* | GitHub
    | Jira | CMake | CTest | GoogleTest | gtest | Catch2 | Boost | C\+\+\d* | fix | problem | logic | support | feature | function | method | class
    | behaviou?r | comparison | order | cache | queue | tolerance | answer | count | total | mean | fatal | compute | lookup | search | sort | merge | parse
    | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | june? | july? | aug(?:ust)? | sep(?:t|tember)? | oct(?:ober)? | (?:nov|dec)(?:ember)?
    | u?int\d*(?:_t)? | q?(?:[usif]|fp|bf|b?float)(?:4|8|16|32|64) | half | bool(?:ean)?s? | \d+-?(?:d|k|[kmg]i?b|bits?|ms|s|st|nd|rd|th)
    | \d+(?:x\d+)+ | \d+e-?\d+f? | 0x\w+ | (?:rank|opset|axis|batch|size)-?\d+ | N[CD]?HWC? | Q?DQ | (?-i:SIG[A-Z]+) | \w+\.(?:cc|cpp|h|onnx)
    )$
  # A verb, before which a sentence's first word may be a name. Words for a failure count too.
  verb: >-
    (?xi) ^(?: (?:is | are | was | were | has | have | had | do | does | did)(?:n't)? | can(?:not|'t)? | could | will | won't | would
    | should | may | might | must | be | (?:need | require | give | get | produce | cause | take | throw | report | seem | become
    | work | exceed | happen | occur | support)s? | got | gave | returns | rejects | lacks | rounds | drops | loses | ignores )$
  # A word after which "on" and "under" lead to no place.
  takes_on: >-
    (?xi) ^(?: depend\w* | based | rel(?:y|ies|ied|ying) | turn\w* | switch\w* | later | so | wait\w* | block\w* | operat\w+
    | focus\w* | comments? | details | information | effect | impact | bounds? | limits? | insists? | go(?:es|ing)? | keyed )$
  platform_macro: >-
    (?x) ^(?: _WIN\d+ | WIN32 | _MSC_VER | _M_\w+ | __(?:linux|unix|APPLE|MACH|ANDROID|QNX\w*|EMSCRIPTEN|wasm\w*|FreeBSD
    |aarch64|arm|arm64|amd64|x86_64|i386|riscv|powerpc\w*|s390x?|hexagon|clang|GNUC|MINGW\d+)(?:__)? | ANDROID | _AIX
    | TARGET_OS_\w+ | TARGET_IPHONE_SIMULATOR )$
