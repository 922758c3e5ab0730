"""The English in which people state rules, as pieces of patterns for lower-case sentences.

A rule differs from an order for the task at hand by being generic: it speaks of "migrations" or "any test",
not of "the migration" or "it", and it holds "always" or "whenever", not "for now".
"""


def any_of(words: str) -> str:
    """One of these words. An underscore stands for a space."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + r")\b"


# Verbs that say how work is done, and so can state a rule even with no "always" beside them.
MANNER = any_of("""
    use keep write prefer favou?r avoid stick follow name put store wrap pin sign format indent prefix treat
    default_to reply respond answer speak explain document log throw raise squash rebase
    spell capitali[sz]e annotate validate sanitize escape mention cite be
""")
_OTHER_ACTS = any_of("""
    add allow amend apologi[sz]e apply ask assume branch build bump bypass call cast catch change check
    clean comment commit confirm copy cover create declare define delete depend deploy disable do
    double-check drop edit enable end ensure expose force force-push generate give go guess hard-?code hide
    ignore implement import inline install introduce invent leave let link lint look make mark merge mix
    mock modify move mutate nest open overwrite paste pass patch place plan prepend print propose provide
    publish pull push query read refactor reformat regenerate release rely remove rename repeat replace
    report require reset restart reuse review rewrite run save say send separate set share ship show silence
    skip split start stub suggest summari[sz]e support suppress swallow tag talk target tell test touch
    track trust type update upgrade verify version wait warn work activate stay focus think try panic get
    bother show list prompt stage sort group limit handle return include
""")
ACT = f"(?:{MANNER}|{_OTHER_ACTS})"
ACT_S = ACT.replace(r")\b", r")e?s\b")

# Verbs of being, having and noticing: "we have two loaders" reports, where "we use one loader" may rule.
STATE = any_of("""
    need have had get got seem see saw know knew think thought want wanted are were am was is can could will
    would might may did should shall just also still already now then both all fail miss lose leak hit end
    mean said made ran went found broke lost left took wrote forgot forget been seen heard understand
    probably actually really notice feel guess wonder believe care agree the a an same mind
""")

NOT = any_of("don'?t do_not doesn'?t does_not no_longer")
# Before these words "no" answers or reports, and bans nothing.
NO_BAN = any_of(r"""
    such matter idea clue wait thanks sorry longer one i its? th[aei]\w* you\w* we lets? just dont? not?
    nothing still same good luck way rush problems? worries need(?!_\w)
    (?:more_)?(?:change|difference|effect|error|improvement|issue|output|progress|response|result)s?
""")
MUST = any_of("""
    should shouldn'?t must mustn'?t shall ought_to have_to has_to needs? requires? gets? belongs? lives? go
    goes follows? stays? defaults?_to comes?_with
""")
USUALLY = any_of("always never usually typically generally normally tend_to try_to strictly exclusively")

# What picks out one thing at hand, or is no noun at all.
POINTER = any_of("""
    the this that these those it its them they their there here both one ones him his her other another
    either a an option approach some something what which so up out on off in to for with at as too more and
    but if now again yet first then my our your me us yours mine ours going i we you he she is are was has
    does yes must should
""")
BARE = rf"(?!{POINTER}(?!-))[a-z`]"
PLURAL = (
    rf"(?!{POINTER}|always|perhaps|sometimes|thanks|lets|seems|looks|needs|fails)[a-z-]{{1,30}}[^\W\dsui]s\b"
)
ING = r"(?!\w{0,5}thing|string|during)[a-z-]{2,20}ing\b"
EVERY = any_of("every each any all everything everywhere anything anywhere nowhere nobody")
# What working agreements tend to be about.
CRAFT = any_of("""
    commit_messages? commits comments docstrings? dependenc(?:y|ies) emojis? prs pull_requests? branches
    master prod production migrations? secrets? imports exports names naming indentation tabs semicolons
    quotes style types? functions? variables? exceptions errors mocks? tests linter formatter lockfiles? ci
    sudo force short simple small minimal logic by_hand manually directly \\w+_?case
""")
CONDUCT = any_of("""
    ask_me (?:before|without)_asking permission approv(?:e|al) go-ahead confirmation on_my_behalf concise
    verbose your_(?:answers|replies|responses|reasoning) apologi[sz]\\w+ guess(?:ing)? assum(?:e|ing)
    what_you_did
""")

FOR_GOOD = any_of("""
    from_now_on from_here_on from_this_point_on going_forward moving_forward henceforth next_time
    (?:in|for)_(?:the_)?future(?!_(?:we|i|it)_(?:might|may|could|will|can)|_state) as_a_(?:general_)?rule
    rule_of_thumb ever_again never_again at_all_times under_no_circumstances (?:when|if)_in_doubt
    no_exceptions (?:when|where)(?:ever)?_(?:possible|we_can|you_can) as_a_matter_of_(?:policy|principle)
    make_it_a_(?:habit|rule) as_always
""")
PROJECT = any_of("repo repos repository projects? codebase code_base team company org monorepo machine shop")
CUSTOM = any_of("conventions? polic(?:y|ies) rules? style standards? practice preferences? norm guidelines?")
BANNED = any_of("forbidden banned prohibited not_allowed off.limits mandatory discouraged preferred a_no-go")
REMINDING = any_of("""
    remember keep_in_mind bear_in_mind i_told_you (?:like|as)_i_said heads_up fyi reminder just_so_you_know
    how_many_times you_keep for_the_record
""")

FOR_NOW = any_of("""
    for_now right_now this_time this_once just_now yet today tonight tomorrow yesterday at_the_moment
    currently for_the_moment temporarily for_this_one in_this_case never_?mind
    (?:in|for|on)_this_(?:pr|branch|commit|task|change|release|ticket|session|file|function|test|step|run)
""")
UNDER_WAY = any_of(r"""
    let'?s now(?!_on|\W*$) then also again still next(?!_time) above below option same another (?<!just_)fix
    why (?:find|figure)_out investigate twice
""")
MAKING = any_of("add create build implement update remove delete rename refactor move write document return")
DOUBT = any_of(
    "maybe perhaps might wonder wondering i_think i_guess i_feel not_sure probably seems? in_theory"
)

DEGREE = r"(?:(?:\w+ly|much|just|do|also|always|still|very|quite) ){0,2}"
LIKING = any_of("""
    prefer dislike hate despise detest loathe avoid refuse love like enjoy favou?r value prioriti[sz]e
    insist can'?t_stand cannot_stand can'?t_tolerate cannot_tolerate steer_clear stay_away adhere
    stick_(?:to|with) (?:don'?t|do_not)_(?:really_)?(?:like|enjoy|care_for|eat|wear|drink|believe_in)
""")
LEANING = any_of("""
    aversion dislike preference distaste allergy allergies intolerance phobia fear passion disdain
    sensitivity no_interest objection
""")
INCLINED = any_of("""
    allergic averse opposed against intolerant sensitive not_interested uninterested only_interested
    not_(?:a_)?(?:big_|huge_)?fan a_(?:big_|huge_)?fan not_comfortable uncomfortable not_keen not_fond vegan
    a_vegan vegetarian a_vegetarian committed_to
""")

# What may come before the sentence proper.
OPENER = any_of("""
    ok okay yes yeah yep no(?=,) nope good great cool nice thanks thank_you also and but so oh hey btw
    by_the_way fyi please pls plz just actually again well hmm note important reminder one_more_thing
    seriously remember(?=[,:]) just_so_you_know heads_up for_the_record personally honestly
""")
REPORTING = any_of(r"is are was were found \w+(?<!ne)ed(?!_code|_files)")
AMISS = any_of("not still now missing broken gone wrong down slow red green done fine ok")
