// Reads what BehavTest gives a scorer, from `output` and `trace`. It comes after reply.js.
const items = itemsIn(output), answer = items ? readItems(items) : unreasoned(output);
const within = listed => (listed ?? []).flatMap(step => [step, ...within(step.children)]);
addListed(within(trace).filter(step => step.kind === 'tool'), addCall);
const steps = undefined, doubt = undefined, shows = () => !!(items ?? trace);
