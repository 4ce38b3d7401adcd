// Shows the stories that html.cpp wrote. It knows nothing of conventions, and sets only text, never markup.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const resolve = (indexes = []) => indexes.map(index => data.pool[index]);
const chapters = resolve(data.chapters);
const main = document.getElementById('story');
const search = document.getElementById('search');
const mostMatches = 200;

// What is on show. `update` redraws the story for a step.
const shown = {
    chapter: 0,
    tab: 0,
    step: 0,
    lastStep: 0,
    matches: [],
    update: () => {}
};

function element(selector, ...children) {
    const [tag, ...classes] = selector.split(/[. ]/);
    const node = document.createElement(tag || 'div');
    node.classList.add(...classes.filter(Boolean));
    node.append(...children.flat().filter(Boolean));
    return node;
}

function button(action, ...children) {
    return Object.assign(element('button', ...children), {onclick: action});
}

const small = text => text && element('small', text);

function drawBox(indexes) {
    return element('.box', resolve(indexes).map(tile => {
        const node = element(`.cell ${tile.classes}`, element('span', tile.label));
        node.style.flexGrow = tile.share;
        node.title = tile.tooltip ?? '';
        return node;
    }));
}

function drawPointee(indexes) {
    const colour = data.pool[indexes[0]].classes.split(' ')[1] ?? '';
    return element('.pointee', element(`b ${colour}`), drawBox(indexes));
}

// Adds to `timed` each node that changes with the step.
function drawLine(line, timed) {
    const slots = resolve(line.slots);
    const boxes = slots.map(slot => drawBox(slot.cells));
    const words = (line.title || line.notes) &&
        element('.words', line.title && element('code', line.title), line.notes?.map(small));
    const notes = element('.notes', slots[0].pointee && drawPointee(slots[0].pointee), words);
    slots.forEach((slot, side) => timed.push([boxes[side], slot]));
    timed.push([notes, slots.at(-1)]);
    const node = element(
        '.line', element('.pointers'), element('.addresses', [line.entry, line.frame].filter(Boolean).join('\n')),
        element('.place', line.place), element('.slots', boxes), notes);
    node.classList.toggle('wrong', Boolean(line.wrong));
    node.classList.toggle('aside', !line.title);
    return node;
}

function drawMachine(story, timed) {
    const sides =
        resolve(story.sides)
            .map(side => element('', element('b', side.label), element('code', side.text), small(side.reason)));
    const machine = element(
        sides.length ? '.machine.two' : '.machine', sides.length && element('.line', element('.slots.sides', sides)));
    for (const key of ['registers', 'stack', 'result', 'cleanup']) {
        const section = data.pool[story[key]];
        if (!section) continue;
        machine.append(
            element('h2', section.title, small(section.hint)),
            element(`.${key}`, resolve(section.lines).map(line => drawLine(line, timed))));
    }
    return machine;
}

function drawFacts(title, indexes) {
    const rows = resolve(indexes).flatMap(
        fact =>
            [element('dt', fact.label),
             element('dd', element(fact.code ? 'code' : 'span', fact.text), small(fact.reason))]);
    return indexes ? [element('h2', title), element('dl', rows)] : [];
}

function drawStep(step, number, isParting) {
    const detail = element(
        '.detail', step.code && element('pre', step.code.replaceAll('; ', '\n')),
        isParting && element('b.bad', 'The two beliefs part here.'), step.faults?.map(fault => element('p.bad', fault)),
        step.sentences?.map(sentence => element('p', sentence)));
    return element(
        step.faults ? 'li.faulty' : 'li',
        button(
            () => showStep(number), element('small', number ? `${number}` : ''), element('span', step.title),
            small(step.actor)),
        detail);
}

// Adds to `parts` each node with the step that it belongs to.
function drawListings(indexes, parts) {
    const drawPart = part => {
        const node = element('.part', small(part.comment), element('pre', part.code));
        if (part.step) node.onclick = () => showStep(part.step);
        parts.push([node, part.step]);
        return node;
    };
    return element(
        '.listings',
        resolve(indexes).flatMap(
            listing => [element('h2', listing.title), small(listing.hint), ...resolve(listing.parts).map(drawPart)]));
}

function drawStage(story) {
    const steps = resolve(story.steps);
    const parting = steps.findIndex(step => step.faults);
    const items = steps.map((step, number) => drawStep(step, number, number === parting));
    const timed = [];
    const machine = drawMachine(story, timed);
    const parts = [];
    const listings = story.listings && drawListings(story.listings, parts);
    const back = button(() => showStep(shown.step - 1), '← Back');
    const next = button(() => showStep(shown.step + 1), 'Next →');
    const position = element('span');
    position.setAttribute('role', 'status');

    shown.lastStep = steps.length - 1;
    shown.update = number => {
        const step = steps[number];
        position.textContent = number ? `Step ${number} of ${shown.lastStep}` : `${shown.lastStep} steps`;
        position.ariaLabel = `${position.textContent}: ${step.title}`;
        back.disabled = number === 0;
        next.disabled = number === shown.lastStep;
        items.forEach((item, index) => item.classList.toggle('current', index === number));
        for (const [node, slot] of timed) {
            node.classList.toggle('future', number > 0 && number < slot.from);
            node.classList.toggle('fresh', number > 0 && number === slot.from);
            node.classList.toggle('past', number >= slot.until);
        }
        machine.classList.toggle('chained', step.fpLine > 0);
        machine.querySelectorAll('.stack .pointers').forEach((node, line) => {
            const names = [line === step.spLine && story.sp, line === step.fpLine && story.fp];
            node.textContent = number ? names.filter(Boolean).map(name => ` ${name}▸`).join('\n') : '';
        });
        for (const [node, partStep] of parts) node.classList.toggle('now', number > 0 && number === partStep);
        if (number === 0) return;
        const now = listings?.querySelector('.now');
        const middle = now && now.offsetTop - listings.clientHeight / 2;
        if (now && Math.abs(middle - listings.scrollTop) > listings.clientHeight / 3) listings.scrollTop = middle;
        const changed = machine.querySelector('.box.fresh') ?? machine.querySelector('.stack .line:last-child');
        for (const node of [changed, items[number]]) node?.scrollIntoView({block: 'nearest'});
    };
    const stepper = element(
        '.stepper', element('.controls', back, position, next), element('ol.steps', items),
        element('small.keys', 'Keys: ← and → step, Home and End jump.'));
    return element(
        listings ? '.stage.listed' : '.stage', stepper, machine, listings,
        element(
            '.facts', drawFacts('Not in the picture', story.unpictured), drawFacts('This call', story.facts),
            drawFacts('The convention', story.convention)));
}

function drawMessages(indexes) {
    const messages = resolve(indexes);
    const draw = ({tone, text, detail}) => tone === 'plain' && detail ?
        element('details.plain', element('summary', text), small(detail)) :
        element(`p.${tone}`, text, small(detail));
    return element(`.messages.${messages[0].tone}`, messages.map(draw));
}

function drawTabs(stories) {
    return element('.tabs', stories.map((story, index) => {
        const tab = button(() => {
            showChapter(shown.chapter, index);
            main.querySelector('.tabs').children[index].focus();
        }, story.tab);
        tab.setAttribute('aria-pressed', index === shown.tab);
        return tab;
    }));
}

function drawContrasts(chapter) {
    const rows = resolve(chapter.contrasts)
                     .map(
                         row => element(
                             row.differs ? 'tr.differs' : 'tr', element('th', row.label),
                             row.texts.map((text, index) => element('td', text || '–', small(row.reasons[index])))));
    const head = element('tr', element('th'), chapter.targets.map(target => element('th', target)));
    return [
        element('h2', 'The targets side by side', small('≠ marks a difference')),
        element('.contrast', element('table', head, rows))
    ];
}

function showStep(number) {
    shown.step = Math.max(0, Math.min(number, shown.lastStep));
    shown.update(shown.step);
}

function showChapter(index, tab = shown.tab) {
    const chapter = chapters[index];
    const stories = resolve(chapter.stories);
    Object.assign(shown, {chapter: index, tab: Math.min(tab, stories.length - 1), lastStep: 0, update: () => {}});
    const story = stories[shown.tab];
    document.title = `${chapter.name} – Convoke`;
    main.replaceChildren(element(
        '', element('h1', story.title), element('p.subtitle', story.subtitle), stories.length > 1 && drawTabs(stories),
        story.messages && drawMessages(story.messages),
        story.steps ? drawStage(story) : drawFacts('This call', story.facts),
        chapter.contrasts && drawContrasts(chapter)));
    showStep(0);
    markMatch();
}

function markMatch() {
    for (const option of document.getElementById('matches').children) {
        const isShown = option.id === `function-${shown.chapter}`;
        option.setAttribute('aria-selected', isShown);
        if (isShown) option.scrollIntoView({block: 'nearest'});
    }
    search.setAttribute('aria-activedescendant', `function-${shown.chapter}`);
}

// The address keeps the function's name, so that a link can lead to it.
function choose(index) {
    showChapter(index);
    history.replaceState(null, '', `#${encodeURIComponent(chapters[index].name)}`);
}

// The exact name comes first, then names that start with the query, then those that hold it.
function listMatches() {
    const query = search.value.trim().toLowerCase();
    const ranks = [[], [], []];
    chapters.forEach((chapter, index) => {
        const name = chapter.name.toLowerCase();
        if (name.includes(query)) ranks[name === query ? 0 : name.startsWith(query) ? 1 : 2].push(index);
    });
    const all = ranks.flat();
    shown.matches = all.slice(0, mostMatches);
    document.getElementById('count').textContent =
        `${all.length} of ${chapters.length} functions${all.length > mostMatches ? `; the first ${mostMatches}` : ''}`;
    document.getElementById('matches').replaceChildren(...shown.matches.map(index => {
        const chapter = chapters[index];
        const verdict = resolve(data.pool[chapter.stories[0]].messages)[0];
        const option = element(`.${verdict?.tone ?? ''}`, verdict?.tone === 'bad' && '✕ ', chapter.name);
        option.setAttribute('role', 'option');
        return Object.assign(option, {id: `function-${index}`, title: chapter.name, onclick: () => choose(index)});
    }));
}

function moveInMatches(distance) {
    const index = shown.matches[shown.matches.indexOf(shown.chapter) + distance];
    if (index !== undefined) choose(index);
}

function followAddress() {
    showChapter(Math.max(
        0,
        chapters.findIndex(
            chapter =>
                `#${encodeURIComponent(chapter.name)}` === location.hash || `#${chapter.name}` === location.hash)));
}

const searchKeys = {
    ArrowDown: () => moveInMatches(1),
    ArrowUp: () => moveInMatches(-1),
    Enter: () => main.focus(),
    Escape: () => main.focus(),
};
const storyKeys = {
    ArrowRight: () => showStep(shown.step + 1),
    ArrowLeft: () => showStep(shown.step - 1),
    Home: () => showStep(0),
    End: () => showStep(shown.lastStep),
    '/': () => {
        search.focus();
        search.select();
    },
};

document.addEventListener('keydown', event => {
    const action = (event.target === search ? searchKeys : storyKeys)[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
});
search.addEventListener('input', () => {
    listMatches();
    if (shown.matches.length) choose(shown.matches[0]);
});
window.addEventListener('hashchange', followAddress);

document.getElementById('index').hidden = chapters.length < 2;
listMatches();
followAddress();
