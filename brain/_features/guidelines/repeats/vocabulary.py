"""The function words and verbs by which an order is told from other talk. None is fitted to a project."""

import re

from brain._features.guidelines.grammar import NO_BAN, any_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Verbs that move the conversation on or ask for an answer. An order that starts with one is for this turn.
STEERING = _set("""
    abort accept approve begin brainstorm cancel carry clarify consider continue debug describe diagnose
    figure find finish forget give go help imagine implement investigate kick let pause print proceed redo
    resume retry revert say see show start stop suggest talk tell think try undo wonder worry explain
""")
# Verbs that change the product. What they act on is usually the task at hand.
EDITING = _set("""
    adjust align build change convert disable display drop edit enable enhance extend extract fix hide
    improve increase insert migrate modify move reduce refactor remove delete rename render replace return
    rewrite set sort swap switch turn
""")
# Verbs whose object carries the meaning.
LIGHT = _set("""
    add address apply be bring call check create do ensure execute generate get handle have include invoke
    keep launch leave look make open pass perform provide put read run send take update use work write
""")
# Verbs for how work is done, checked and delivered, whatever the product.
PRACTICE = _set("""
    amend ask assert benchmark branch bump cite comment commit compile confirm cover deduplicate delegate
    deploy document duplicate fetch format lint measure merge mock pin plan profile publish pull precommit
    push rebase release reply reproduce resolve reuse review simplify squash stage stash tag test typecheck
    validate verify wait watch
""")
_OTHER_VERBS = _set("""
    answer avoid checkout clean close compare copy double-check evaluate favor favour follow ignore inspect
    install link list log mark mention monitor name note post prefer prefix record refer reference report
    respond restart rerun save scan search sign skip spawn split stay stick store summarise summarize sweep
    sync track treat upgrade wrap
""")
VERBS = STEERING | EDITING | LIGHT | PRACTICE | _OTHER_VERBS
# Nouns of the same kind. Each is a subject by itself: whatever the verb, an order about it is one rule.
DELIVERY = _set("pr ci feedback changelog coverage agentsmd")
# The owner's go-ahead to hand work in, which says nothing about how to work.
GO_AHEAD = _set("commit push merge git change pull deploy ship publish")

# Words that are compared as one.
SAME = {
    **dict.fromkeys(("create", "open", "write", "make", "generate", "raise"), "add"),
    **dict.fromkeys(("invoke", "execute", "launch", "spawn", "rerun", "run", "follow"), "use"),
    **dict.fromkeys(("look", "inspect"), "check"),
    **dict.fromkeys(("monitor", "watch", "poll"), "wait"),
    **dict.fromkeys(("respond", "answer"), "reply"),
    **dict.fromkeys(("doc", "docs", "documentation"), "document"),
    **dict.fromkeys(_set("teste testes prueba pruebas тесты 测试 測試 テスト 테스트"), "test"),
    "linter": "lint",
    "formatter": "format",
    "prs": "pr",
}
# Phrases that are compared as one word, in the order in which they are replaced.
PHRASES = {
    r"(?:claude|agents?|gemini)\.md": "agentsmd",
    r"(?:pull|merge)[ -]requests?": "pr",
    r"(?:(?:pr|review(?:er)?|\w+'s) )+(?:comments?|feedback|threads?)"
    r"|(?:comments?|feedback) (?:on|in|from) (?:the |this )?pr(?: review)?": "feedback",
    r"(address|resolve|reply to|respond to|check|look at) (?:\w+ ){0,2}comments?": r"\1 feedback",
    r"(?:ci|checks|pipeline)(?: is| are|'s)? (?:green|pass\w*)|(?:when|once|until) (?:it's )?green": "ci",
    r"run (?:the |all )*checks": "run verify",
    r"run (?:the |a )?build": "run compile",
    r"check out": "checkout",
    r"type[ -]check": "typecheck",
    r"pre-commit": "precommit",
}
# Slips of the fingers in the longer verbs: two inner letters swapped, or a doubled one typed once.
TYPOS = {
    word[:at] + (word[at] if word[at] == word[at + 1] else word[at + 1] + word[at]) + word[at + 2 :]: word
    for word in sorted(VERBS)
    for at in range(1, len(word) - 1)
    if len(word) > 5
}
# The verb of "why aren't you using it?" as an order needs it.
ING_FORMS = {stem + "ing": word for word in VERBS for stem in (word.removesuffix("e"), word + word[-1])}
FILLER = _set("""
    able actually already alright always another anything back bit cool currently double e else etc even ever
    first fine g going gonna good great hey hmm instead kind last later least let lets like little lot many
    maybe much necessary need needed needs never next nice now oh ok okay one ones only out over please pls
    possible probably properly quick quickly rather really right second see something sorry still stuff sure
    thank thanks thing things think though time together two up useful want way well without yeah yep yes yet
    don dont
""")
# The articles, prepositions and conjunctions of Spanish, Portuguese, French, Italian and German.
FILLER_ABROAD = _set("""
    al antes avant avec che com con da das de del dem den der des di die dos du ein eine el em en et favor für
    il la las le les lo los mit na o os para por pour que sur um uma un una und une vor y zu
""")

OPENER = any_of("""
    ok okay alright yes yeah yep yup sure no(?=,) nope(?=,) good(?=,) great cool nice perfect thanks
    thank_you also and but so oh ah hm+ ugh hey btw please pls plz just actually again well(?=,) now then
    next(?=,) first finally afterwards after_that sorry maybe ideally wait(?=,) i_think i_guess
""")
# What turns a verb into a polite order.
ASKING = any_of("""
    (?:can|could|would|will)_(?:you|we|u) let'?s let_us (?:i|we)(?:_want|'d_like|_would_like|_need)_you_to
    (?:you|we)_(?:should|must|need_to|have_to|forgot_to)(?:_be(?=_\\w+ing))? you_can (?:remember|be_sure)_to
    make_sure_(?:to|you) (?:don'?t|do_not)_forget_to
""")
# A question that is asked as a reminder.
REMINDING = any_of("""
    did_(?:you|u)(?:_forget_to|_also)? have_you (?:why_)?(?:are|aren'?t)_(?:you|we)(?:_not)?(?=_\\w+ing)
    (?:why_)?(?:didn'?t|shouldn'?t|can'?t)_(?:you|we) why_don'?t_(?:you|we)
""")
# What names the means by which a task is to be done: "with X", "using X".
MEANS = (
    r"(?:using\b|via\b|according to\b|with(?= (?!(?:this|that|it|them|me|us)\b)(?:an? )?\S+(?: \d\S*)?"
    r"(?:\W*$| (?:as|in|to|and|for|on|once|according|instead|where|when)\b)))"
)
TASK_RUNNER = any_of("""
    bun bundle cargo composer dart deno dotnet flutter git go gradle just make mise mix mvn npm npx pnpm
    poetry rails rake task terraform turbo uv yarn
""")
STATUS = any_of("(?:check|look)_(?:at_|on_)?(?:the_|its_)?(?:\\w+_)?(?:status|progress|logs?|output|again)")
GOING_ON = any_of("(?:do|fix|add)_the_(?:rest|others|same)")
# An order that sends work out of the user's hands, which only they may give leave for.
HANDING_IN = (
    r"(?:^|, | and )(?:git )?(?:commit|push|merge(?! from)|deploy|ship|publish|release"
    r"|(?:create|open|make|raise|submit) (?:\w+ ){0,2}(?:pr|(?:pull|merge) request)s?)\b"
)
PAST = any_of("seen been heard got saw knew thought said did done had")
FROM_NOW_ON = any_of("from_now_on from_here_on henceforth")
FOR_GOOD = any_of("""
    from_now_on from_here_on going_forward moving_forward henceforth as_a_(?:general_)?rule at_all_times
    (?:in|for)_(?:the_)?future(?=,) next_time ever_again never_again
    (?:when|where)ever_(?:possible|we_can|you_can)
""")
_BAN = any_of(r"(?:we_)?(?:don'?t|do_not)(?!_(?:have|know|see)) never avoid stop(?=_\w+ing)")
FORBIDDING = rf"(?:{_BAN}|no(?= (?!{NO_BAN})\w))"
CONDITION = any_of("if when whenever once after before until unless while as_soon_as for_each for_every")
DETERMINER = any_of("the a an all any each every your our my some")
# The subject, auxiliary or question word with which a remark starts.
REMARK = any_of("""
    i we you he she it they there this that these those the a an my our your its is are was were am has had
    does did can cannot could would should will shall might why what how where which who whose still not no
    nothing seems looks in on at for with to of from as by or because since same both all one some here
    do_(?:we|you|i|they) have_(?:we|you) isn aren wasn doesn didn couldn shouldn wouldn regarding about
""")
ENGLISH = any_of("""
    the is are it this that and with you we not be have has still why what how my from after when now there
    should can but if or at all just please pls don'?t
""")
AMISS = any_of("fails failed failing broken crashe[sd] (?:doesn'?t|not)_work(?:ing)?")
FOR_NOW = any_of("""
    for_now right_now this_once yet today tonight tomorrow at_the_moment temporarily in_this_case
    option_\\w (?:phase|step|wave|part|item)_\\d+
""")
DISMISSING = any_of("never_?mind (?:don'?t|do_not)_worry no_worries no_problem forget_(?:it|that)")
GENERAL = any_of("""
    always never every each whenever before after once until first don'?t do_not avoid no as_well too instead
    rather_than this_time
""")
DONE = any_of("done completed? finished implemented fixed ready all_set (?:tests|checks)_pass(?:ed|ing)?")
SOFTENER = any_of("""
    please pls again instead(?!_of) now(?!_on) as_well actually just maybe also quickly for_me somehow some
    this_time por_favor bitte
""")
ATTACHING = any_of("for to in on with about so that which because by from as and of at")
# When an order holds, if it names a step of the work: "before you push", "once CI is green".
AT_A_STEP = (
    r"\b(?:before|after|once|when) (?:(?:you|we|each|every|an?|the) )*"
    r"(?:push|commit|merg|releas|deploy|open\w* (?:\w+ )?(?:pr|pull request)"
    r"|(?:ci|checks) (?:is |are )?(?:green|pass))\w*$"
)
# A ticket, a link, a path or a hash.
PARTICULAR = r"#\d|\b(?:pr|issue) \d|https?:|\w/\w+[/-]|\b(?=[a-f]*\d)[0-9a-f]{7,}\b"
POINTING = any_of("this that these those it them his her here there above below both(?!_\\w)")

# "From now on" in other widely typed languages.
FROM_NOW_ON_ABROAD = re.compile(
    r"[aà] partir de (?:agora|ahora|maintenant)|de (?:agora em diante|ahora en adelante)|désormais"
    r"|dorénavant|daqui (?:pa?ra|em) (?:frente|diante)|d(?:['’]|a )ora in (?:poi|avanti)|ab (?:jetzt|sofort)"
    r"|von (?:jetzt|nun) an|vanaf nu|voortaan|od teraz|bundan sonra|отныне|впредь|с этого момента"
    r"|今後は|これからは|今后|从今(?:以后|往后)|从现在(?:开始|起)|從現在(?:開始|起)|앞으로는|이제부터"
)
# "Always" and "never", in the same languages.
FOR_GOOD_ABROAD = re.compile(
    r"\b(?:sempre|nunca|siempre|jamás|toujours|jamais|immer|niemals|altijd|nooit|zawsze"
    r"|nigdy|всегда|никогда)\b"
    r"|必ず|常に|今後|禁止|絶対に|总是|始终|务必|必须|永远|以后|一律|總是|務必|必須|以後|항상|반드시|절대|앞으로"
)
# "Still", "error" and "does not work", with which a failure is reported.
AMISS_ABROAD = re.compile(
    r"\b(?:ainda|todavía|sigue|encore|immer noch|ancora|nadal|erro|errore?|erreur|fehler|ошибка|falh\w+"
    r"|(?:não|no|non) funz?c?iona|marche pas|funktioniert nicht|не работает)\b"
    r"|エラー|まだ|動かない|动不了|还是|报错|失败|不行|에러|오류|아직"
)
# "Please" and the endings of a request, in the same languages.
ASKING_ABROAD = re.compile(
    r"\b(?:por favor|s'il (?:te|vous) pla[iî]t|bitte|per favore|proszę|пожалуйста)\b"
    r"|ください|下さい|ないで|こと$|[して]て$|请|請|记得|記得|不要|세요|해 ?줘|지 ?마"
)
