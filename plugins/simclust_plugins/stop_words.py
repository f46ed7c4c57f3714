"""English words that say nothing about a topic."""

_ARTICLES = "a all an another any both each either every few many more most much neither no other \
others own same several some such that the these this those"
_PRONOUNS = "anybody anyone anything everybody everyone everything he her hers herself him himself \
his i it its itself me mine my myself nobody none nothing one our ours ourselves she somebody \
someone something their theirs them themselves they us we what whatever which who whoever whom \
whose you your yours yourself yourselves"
_PREPOSITIONS = "about above across after against along among around as at before behind below \
beside besides between beyond by down during except for from in inside into like near of off on \
onto out outside over per since through throughout to toward towards under until up upon via \
with within without"
_CONJUNCTIONS = "although and because but how if nor or so than though unless when whenever where \
whereas wherever whether while why yet"
_VERBS = "am are be became become becomes been being can cannot could did do does doing done get \
gets got had has have having is may might must shall should was were will would"
_CONTRACTIONS = "aren couldn didn doesn don hadn hasn haven isn ll re shouldn ve wasn weren wouldn"
_ADVERBS = "again almost already also always else enough etc even ever here however indeed just \
least less never not now often once only perhaps please quite rather really still then there \
therefore thus too very well"

ENGLISH = " ".join(
    [_ARTICLES, _PRONOUNS, _PREPOSITIONS, _CONJUNCTIONS, _VERBS, _CONTRACTIONS, _ADVERBS]
).split()
