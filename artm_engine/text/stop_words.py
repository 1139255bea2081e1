"""Function words: closed classes only, so that no subject can vanish with them.

English words are listed in every form. Russian ones are listed as lemmas, with е for ё, plus the forms
that a lemmatiser could take for a content word.
"""


def _words(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).split())


ENGLISH = _words(
    # Determiners and quantifiers.
    "a an the this that these those each every either neither some any no all both few fewer many much more",
    "most less least several such other others another own same enough",
    # Pronouns.
    "i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her",
    "hers herself it its itself they them their theirs themselves one ones oneself none",
    "anybody anyone anything everybody everyone everything nobody nothing somebody someone something",
    "who whom whose which what whoever whichever whatever",
    # Prepositions.
    "aboard about above across after against along alongside amid among amongst around as at before behind",
    "below beneath beside besides between beyond by despite down during except for from in inside into near",
    "of off on onto out outside over per since through throughout till to toward towards under underneath",
    "unlike until unto up upon versus via vs with within without",
    # Conjunctions and linking adverbs.
    "and but or nor so yet if unless because although though while whilst whereas whether than then however",
    "therefore thus hence moreover furthermore nevertheless nonetheless otherwise instead meanwhile also etc",
    # Auxiliary and modal verbs.
    "be am is are was were been being have has had having do does did doing done",
    "can cannot could may might must ought shall should will would",
    # Adverbs that point, ask or grade.
    "here there where when why how wherever whenever hereby herein thereby therein thereof thereafter",
    "whereby wherein anywhere everywhere nowhere somewhere elsewhere anyway somehow now again already always",
    "ever never often sometimes still once not only just even too very quite rather almost somewhat else",
    "perhaps maybe indeed yes",
    # Contractions: whole, typed without the apostrophe, and cut at it.
    "i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll it'd it'll",
    "they're they've they'd they'll that'd that'll there'd there'll who'd who'll who're who've what're let's",
    "ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't needn't",
    "shan't shouldn't wasn't weren't won't wouldn't could've might've must've should've would've",
    "dont doesnt didnt isnt arent wasnt couldnt shouldnt wouldnt thats youre im ive n't ll ve re",
    # Older pronouns and auxiliaries.
    "thou thee thy thine ye hath hast doth shalt",
)

RUSSIAN = _words(
    # Pronouns.
    "я ты он она оно мы вы они себя мой твой свой наш ваш его ее их кто что какой каков который чей сколько",
    "этот это тот такой таков столько сей весь все всякий каждый любой сам самый иной другой один оба",
    "никто ничто ничего никакой ничей некто нечто некий некоторый несколько много многие многий мало",
    "кто-то что-то какой-то чей-то кто-либо что-либо какой-либо кто-нибудь что-нибудь какой-нибудь кое-что",
    "том тем того тому нем ней ним им ими моя мою мое мои моей всем всего",
    # Prepositions.
    "без безо благодаря близ в вблизи ввиду вдоль вместо вне внутри во возле вокруг вопреки вследствие для",
    "до за из изо из-за из-под к ко кроме между мимо на над насчет несмотря о об обо около от ото перед",
    "передо по под подо помимо после посредством при про против ради с сверх сквозь со согласно спустя среди",
    "у через",
    # Conjunctions.
    "а и или либо но да зато однако также тоже если чтобы чтоб хотя хоть пока поскольку потому поэтому ибо",
    "как будто словно чем причем притом то итак",
    # Particles.
    "не ни нет бы же ли ведь вот вон даже лишь только уже уж еще именно разве неужели пусть ну почти якобы",
    "все-таки",
    # The copula and modals.
    "быть есть мочь можно нельзя надо нужно должен являться",
    # Adverbs that point, ask or grade.
    "где куда откуда когда почему зачем здесь тут там туда сюда оттуда отсюда тогда теперь сейчас потом",
    "затем так везде всюду всегда иногда нигде никуда никогда никак где-то куда-то когда-то как-то",
    "почему-то опять снова очень весьма слишком совсем более менее наиболее настолько насколько столь",
    "впрочем например",
)
