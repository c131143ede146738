# What the matcher looks for in every picture; the captioner and the detector add names of their own.
# The lists are model-written, by walking through kinds of places, and come from no dataset.
# After a change, run tools/embed_lexicon.py.
things: >-
  bed, bunk bed, crib, mattress, headboard, pillow, blanket, nightstand, dresser, wardrobe, closet,
  drawer, cabinet, shelf, bookshelf, desk, table, coffee table, counter, chair, armchair, stool,
  high chair, bench, sofa, ottoman, rug, mat, curtain, blinds, window, door, doorway, door knob,
  mirror, picture, framed photo, painting, poster, map, calendar, clock, lamp, light, chandelier, candle, lantern,
  fan, fireplace, radiator, air conditioner, vent, light switch, outlet, stairs, railing, ladder,
  column, pipe, vase, plant, flowers, flower pot, basket, box, bag, plastic bag, bucket, garbage bin,
  laundry basket, hanger, clothes, ironing board, iron, vacuum cleaner, broom, mop, washing machine,
  tablecloth, placemat, napkin, tissue box, ornament, figurine, trophy, wreath, christmas tree, gift,
  aquarium, cage, sink, faucet, toilet, urinal, toilet paper, bathtub, shower, shower curtain, towel,
  soap, shampoo, toothbrush, toothpaste, hairbrush, comb, razor, hair dryer, sponge, scale, pills,
  refrigerator, stove, oven, microwave, toaster, dishwasher, range hood, kettle, teapot,
  coffee machine, blender, mixer, pot, pan, lid, tray, cutting board, dish rack, paper towel, plate,
  bowl, cup, mug, saucer, glass, wine glass, bottle, jar, can, jug, carton, thermos, fork, knife,
  spoon, chopsticks, spatula, ladle, whisk, tongs, rolling pin, straw, salt shaker, grill, cooler,
  television, monitor, computer, laptop, tablet, keyboard, mouse, printer, scanner, projector,
  projector screen, speaker, headphones, microphone, camera, tripod, phone, telephone, remote,
  game controller, game console, radio, router, charger, cable, battery, circuit board, calculator,
  typewriter, whiteboard, blackboard, bulletin board, book, magazine, newspaper, notebook, paper,
  folder, binder, envelope, card, sticky note, menu, ticket, receipt, passport, pen, pencil, crayon,
  paintbrush, ruler, scissors, stapler, tape, globe, file cabinet, podium, coins, banknote, wallet,
  key, lock, chain, rope, hose, hammer, screwdriver, wrench, pliers, saw, drill, axe, shovel, rake,
  nail, screw, toolbox, wheelbarrow, lawn mower, watering can, flashlight, fire extinguisher,
  sewing machine, yarn, needle, microscope, telescope, binoculars, stethoscope, syringe, wheelchair,
  crutch, cane, stroller, shopping cart, cash register, vending machine, mannequin, barrel, crate,
  gear, engine, robot, solar panel, antenna, satellite dish, suitcase, backpack, handbag, briefcase,
  umbrella, cigarette, gun, sword, shield, toy, doll, teddy bear, stuffed animal, toy blocks, puzzle,
  chessboard, playing cards, dice, balloon, kite, ribbon, guitar, piano, violin, cello, drum, trumpet,
  saxophone, flute, accordion, harp, soccer ball, basketball, football, baseball, tennis ball,
  volleyball, golf club, baseball bat, baseball glove, tennis racket, hockey stick, frisbee, net,
  goal, basketball hoop, scoreboard, bleachers, skis, ski poles, ski lift, snowboard, sled, skateboard,
  roller skates, ramp, surfboard, paddle, fishing rod, parachute, dumbbell, treadmill, pool table,
  trampoline, swing, slide, tent, hammock, saddle, harness, leash, collar, medal, car, taxi, police car,
  van, truck, pickup truck, fire truck, ambulance, bus, school bus, double decker bus, trailer, camper,
  tractor, excavator, crane, forklift, motorcycle, scooter, bicycle, cart, carriage, train, tram,
  train tracks, platform, airplane, fighter jet, helicopter, rocket, hot air balloon, drone, boat,
  sailboat, ship, canoe, kayak, raft, buoy, anchor, wheel, tire, steering wheel, license plate,
  windshield, headlight, propeller, traffic light, stop sign, street sign, sign, billboard, banner,
  flag, logo, street lamp, pole, power lines, fire hydrant, parking meter, mailbox, traffic cone,
  barrier, bus stop, crosswalk, curb, fence, gate, hedge, awning, balcony, porch, roof, chimney, arch,
  dome, building, house, skyscraper, tower, clock tower, church, mosque, temple, castle, barn, shed,
  hut, garage, greenhouse, windmill, lighthouse, bridge, tunnel, pier, dam, fountain, statue, monument,
  cross, gravestone, bell, ferris wheel, carousel, stage, market stall, swimming pool, graffiti, tree,
  palm tree, pine tree, bush, branch, leaves, log, cactus, fern, rose, tulip, sunflower, daisy, orchid,
  mushroom, pine cone, nest, feather, shell, coral, rock, cliff, mountain, hill, volcano, island,
  waterfall, wave, puddle, clouds, sun, moon, stars, rainbow, fire, smoke, fireworks, snowman,
  dog, cat, horse, pony, donkey, cow, bull, sheep, goat, pig, rabbit, hamster, rat, squirrel, deer,
  moose, fox, wolf, bear, polar bear, panda, lion, tiger, leopard, elephant, giraffe, zebra, rhinoceros,
  hippopotamus, buffalo, antelope, camel, llama, monkey, gorilla, kangaroo, koala, raccoon, hedgehog,
  otter, seal, dolphin, whale, shark, fish, octopus, jellyfish, starfish, crab, lobster, turtle, frog,
  lizard, snake, crocodile, dinosaur, bird, chicken, duck, goose, swan, pigeon, seagull, crow, parrot,
  owl, eagle, penguin, flamingo, peacock, ostrich, heron, pelican, hummingbird, bee, butterfly,
  dragonfly, beetle, ant, spider, snail, apple, banana, orange, lemon, lime, grapefruit, pear, peach,
  plum, fig, cherries, grapes, strawberry, blueberries, raspberries, watermelon, melon, pineapple,
  mango, kiwi, coconut, pomegranate, avocado, tomato, cucumber, pickle, lettuce, spinach, cabbage,
  broccoli, cauliflower, carrot, celery, asparagus, beans, peas, corn, potato, onion, garlic, pepper,
  eggplant, pumpkin, olives, nuts, herbs, bread, toast, bun, bagel, croissant, pretzel, sandwich,
  hamburger, hot dog, pizza, fries, chips, taco, burrito, sushi, dumplings, pasta, noodles, rice, soup,
  salad, cereal, egg, omelette, cheese, butter, meat, steak, bacon, ham, sausage, pepperoni, shrimp,
  sauce, ketchup, mustard, jam, pancakes, waffle, cake, cupcake, muffin, pie, pastry, donut, cookie,
  chocolate, candy, ice cream, frosting, sprinkles, coffee, tea, milk, juice, soda, beer, wine, cocktail
worn: >-
  shirt, t-shirt, tank top, sweater, hoodie, jacket, coat, vest, suit, dress, wedding dress, skirt,
  jeans, pants, shorts, uniform, jersey, apron, robe, pajamas, costume, swimsuit, bikini, wetsuit,
  life jacket, hat, cap, cowboy hat, helmet, headband, headscarf, crown, mask, glasses, sunglasses,
  goggles, scarf, tie, bow tie, belt, gloves, socks, shoes, sneakers, boots, sandals, watch, necklace,
  bracelet, ring, earrings, beard, tattoo, knee pads
backdrops: >-
  wall, brick wall, floor, ceiling, carpet, tiles, sky, grass, field, dirt, mud, gravel, sand, snow,
  ice, water, ocean, lake, river, road, sidewalk, path, runway, forest, hay
people: man, woman, boy, girl, baby
places: >-
  kitchen, bedroom, living room, dining room, bathroom, office, classroom, library, hallway, basement,
  garage, workshop, laundry room, playroom, conference room, hotel room, lobby, restaurant, cafe, bar,
  bakery, store, bookstore, supermarket, market, mall, museum, theater, studio, laboratory, hospital,
  gym, church, factory, warehouse, airport, train station, subway, gas station, parking lot, street,
  highway, intersection, city, village, construction site, harbor, park, garden, yard, patio,
  playground, skate park, amusement park, zoo, farm, pasture, stable, campsite, cemetery, stadium,
  tennis court, baseball field, soccer field, basketball court, golf course, racetrack, ice rink,
  ski slope, swimming pool, beach, ocean, lake, river, forest, jungle, savanna, desert, mountains,
  countryside, canyon, cave
activities: >-
  standing, sitting, lying down, walking, running, jumping, climbing, dancing, sleeping, eating,
  drinking, cooking, baking, cutting, washing, cleaning, shopping, selling, reading, writing, drawing,
  typing, working, teaching, singing, playing music, talking, talking on the phone, texting,
  taking a picture, posing, smiling, hugging, kissing, waving, waiting, driving, cycling,
  riding a horse, riding a motorcycle, racing, rowing, sailing, fishing, swimming, surfing, diving,
  skiing, snowboarding, skateboarding, skating, hiking, gardening, exercising, playing tennis,
  playing baseball, playing soccer, playing basketball, playing football, playing golf,
  playing volleyball, playing hockey, playing frisbee, playing a video game, playing cards,
  flying a kite, brushing teeth, feeding an animal, celebrating a birthday, getting married
colors: white, black, gray, brown, red, orange, yellow, green, blue, purple, pink
materials: wood, metal, plastic, glass, paper, cloth, leather, stone, brick, ceramic, concrete, wicker
media: >-
  photo, black and white photo, drawing, painting, cartoon, screenshot, document, chart, diagram, map,
  logo, pattern
times: daytime, night, sunset
settings: indoors, outdoors
# What the matcher is told, where a name has other meanings.
senses:
  picture: framed picture
  light: light fixture
  glass: drinking glass
  mouse: computer mouse
  orange: orange fruit
  iron: clothes iron
  scale: weighing scale
  tape: roll of tape
  slide: playground slide
  swing: playground swing
  seal: harbor seal
  cane: walking cane
  straw: drinking straw
  nail: iron nail
  crane: construction crane
  platform: train platform
  pot: cooking pot
  can: tin can
  fan: electric fan
  speaker: loudspeaker
  tablet: tablet computer
  outlet: power outlet
  remote: remote control
  mixer: kitchen mixer
  collar: dog collar
  goal: soccer goal
  watch: wristwatch
  ring: finger ring
  tie: necktie
  cap: baseball cap
  stage: concert stage
  cooler: cooler box
  baseball: baseball ball
  basketball: basketball ball
  football: american football ball
  volleyball: volleyball ball
# Kinds of things, for choosing what is said of them.
seats: chair, armchair, bench, sofa, bed, stool
surfaces: >-
  table, coffee table, desk, counter, shelf, bookshelf, dresser, nightstand, stove, plate, tray,
  saucer, cutting board, pizza, cake, refrigerator
ridden: horse, elephant, camel, bicycle, motorcycle, scooter, skateboard, surfboard, snowboard
not held: skis, backpack
grounds: floor, carpet, rug, grass, sand, snow, road, sidewalk, train tracks, runway, wall
scenery: >-
  tree, palm tree, pine tree, bush, hedge, branch, leaves, mountain, hill, cliff, island, wave, clouds,
  sun, moon, smoke, power lines, roof, curb, rug, train tracks, platform, crosswalk, light, puddle
parts: >-
  wheel, tire, windshield, headlight, license plate, propeller, engine, logo, door knob, drawer, lid,
  frosting, sprinkles, sauce, cheese, headboard, mattress, saddle, harness, collar, tablecloth,
  placemat
of any material: >-
  table, desk, chair, bench, floor, wall, door, cabinet, counter, shelf, fence, building, bridge,
  tower, statue, basket, bowl, vase, bottle, sofa, dresser, stairs
of no telling color: >-
  tree, palm tree, pine tree, bush, hedge, forest, plant, potted plant, field, dirt, sand, snow, road,
  sidewalk, runway, path, mirror, window, picture, framed photo, painting, poster, light, glass, television,
  monitor, clouds, hill, mountain, book, pizza, sandwich, water, lake, river, power lines, street lamp,
  wheel, tire, wine glass, doorway, shower, curb, train tracks, bookshelf, coffee, tea, beer, soda,
  juice
immovable: >-
  table, coffee table, desk, counter, shelf, bookshelf, dresser, nightstand, cabinet, file cabinet,
  wardrobe, closet, stove, oven, refrigerator, washing machine, sink, toilet, bathtub, shower, door,
  doorway, window, blinds, curtain, mirror, fireplace, fence, net, railing, bleachers, building, house,
  pole, car, truck, bus, train, airplane, boat, cow, elephant, giraffe, zebra, fire hydrant, ramp
hung: >-
  picture, framed photo, painting, poster, mirror, clock, window, blinds, shelf, cabinet, range hood, microwave,
  television, chandelier, fan, bulletin board, whiteboard, calendar, sign, street sign, stop sign,
  traffic light, banner, flag, awning, umbrella, kite, airplane, towel, vent, wreath
