/** What a question is made of besides its subject, with the pieces that an apostrophe leaves. */
export const FILLERS = new Set(
  `a about after again all also am an and any anything are as at be because been before being between both but by can
  could d did didn do does doesn doing don done during each ever for from had has have having he her here hers herself him
  himself his how i if in into is isn it its just kind kinds likely ll m many me might much my of on or other our over
  re s she should so some something such t than that the their them then there these they this those through to us ve
  very was wasn we were what when where whether which while who whom whose why will with would you your`.split(/\s+/),
);

/** Forms of one word that no stemmer joins. Those that are also another common word, like `left`, are not here. */
export const IRREGULAR_FORMS = `become became, begin began begun, break broke broken, bring brought, build built,
  buy bought, catch caught, child children, choose chose chosen, come came, deal dealt, die died dying, draw drew drawn,
  drink drank, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
  fly flew flown flies, foot feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
  go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept,
  know knew known, lead led, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid, person people,
  rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold,
  send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
  steal stole stolen, stick stuck, swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
  understand understood, wake woke woken, wear wore worn, win won, woman women, write wrote written`
  .split(",")
  .map((forms) => forms.trim().split(" "));

export const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
