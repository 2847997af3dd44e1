# Invented news passages, written and labelled by a language model for the topics that Wikipedia's sections lack,
# and in the spoken style that they lack. A key names every topic of the texts under it.
education:
  - Teachers say classes of forty pupils make it impossible to give each child enough attention, and they want the ministry to hire more staff before the new school year.
  - Hundreds of thousands of teenagers get their exam results this morning. Pass rates in maths have fallen for the second year.
  - The university is raising tuition fees by eight percent, and students fear they will graduate with loans they can never repay.
  - From September mobile phones will be banned in every classroom. Head teachers have welcomed the rule but ask who will enforce it.
  - A new curriculum will teach coding and personal finance from primary school, with fewer hours for foreign languages.
  - Girls here have not been allowed back to secondary school, so some study in secret with volunteer teachers and borrowed textbooks.
  - Inspectors found that one child in four leaves primary school unable to read properly.
  - Admissions offices will no longer ask for test scores. The college says it will judge applicants on grades and essays.
  - There are not enough nursery places, and parents are queueing overnight to enrol their children in kindergarten.
  - Lecturers are redesigning their courses because so many undergraduates hand in essays written by a chatbot.
  - Apprenticeships and vocational colleges are to get more money, as fewer school leavers choose a degree.
  - She was the first in her family to go to university, thanks to a scholarship and a teacher who believed in her.
education,society:
  - A quota reserves a share of university places for students from poor families and minorities. Critics say it lowers standards, supporters that it opens doors.
environment:
  - Scientists warn that greenhouse gas emissions are still rising, and that the world is on course for nearly three degrees of global warming.
  - At the climate summit, delegates are arguing over whether to phase out fossil fuels or only to cut them down.
  - Deforestation in the rainforest has slowed, but illegal loggers and cattle ranchers are still clearing protected land.
  - Conservationists say fewer than a hundred of the animals remain in the wild, and the species could be extinct in a decade.
  - The smog is so thick that you cannot see across the street. Air pollution is twenty times the safe limit.
  - Raw sewage was released into rivers thousands of times last year, killing fish and fouling beaches.
  - Plastic waste has been found in the deepest part of the ocean, and only a tenth of it is ever recycled.
  - Since the rats were removed, seabirds have returned to the island and native trees are growing again. The whole ecosystem is recovering.
  - Half the reef has bleached as the sea warms, and marine life that depends on the coral is vanishing.
  - The glacier has retreated by two kilometres. Melting ice is raising sea levels faster than predicted.
  - Beavers and wolves are being reintroduced to restore habitats and biodiversity in the national park.
  - Campaigners want to stop the new coal mine, saying that it would wreck the country's carbon targets.
health:
  - A trial of a new drug has shown that it slows the memory loss of dementia, though doctors warn of side effects.
  - Patients are waiting more than a year for hip operations, and hospitals say they have no free beds.
  - Cases of measles are rising because fewer children are being vaccinated.
  - A simple blood test could detect cancer years earlier, when tumours are far easier to treat.
  - More young people are seeking help for anxiety and depression, and mental health clinics cannot cope.
  - After the surgery and months of therapy I can walk again. The pain has gone and I have my life back.
  - Doctors say obesity and diabetes are now the biggest threats to public health, and blame sugary food.
  - The wards have run out of antibiotics and anaesthetic, and nurses are treating the sick on the floor.
human-interest:
  - A dog that went missing six years ago has been reunited with its owners after turning up three hundred miles from home.
  - The country's oldest woman has celebrated her hundred and twelfth birthday. Her secret, she says, is porridge and never marrying.
  - A man has broken the world record for balancing spoons on his body. It took him three years of practice.
  - And finally, a bear wandered into a bakery, helped itself to sixty cupcakes and strolled back into the woods.
  - Crowds lined the streets for the royal wedding, as the prince and his bride rode past in an open carriage.
  - Twins who were separated at birth have met for the first time at the age of seventy, after a chance remark by a neighbour.
  - A nine-year-old has become the youngest person to climb the mountain, raising thousands for charity on the way.
  - The zoo's baby elephant has made its first public appearance, and visitors are voting on a name.
  - A message in a bottle thrown into the sea forty years ago has found its way back to the woman who wrote it.
  - The pop star and her actor husband have announced that they are expecting their first baby.
  - A grandmother has walked the whole length of the country alone. It took her five months and four pairs of boots.
  - The giant marrow weighed as much as a pony and earned its grower a place in the record books.
  - A couple who won the lottery say they will give most of it away to their village.
  - A student has set a new record by juggling for twenty hours without a break, beating the previous holder by minutes.
labour:
  - Train drivers have walked out for a third day in a dispute over pay. The union says more strikes will follow.
  - The unemployment rate has risen to six percent, with young job seekers hit hardest.
  - The minimum wage goes up in April. Employers say they will have to cut hours, but workers say it is still not enough to live on.
  - The factory is to close with the loss of two thousand jobs. Staff learned of the layoffs by text message.
  - Garment workers sew for twelve hours a day in unsafe conditions and are sacked if they try to organise.
  - Unions and employers have reached a collective agreement that brings a five percent raise and a shorter working week.
  - Delivery riders have won the right to be treated as employees, with sick pay and holidays.
  - The retirement age will rise to sixty-six under a pension reform that trade unions have vowed to fight.
  - Many firms want staff back in the office, but employees say they would rather quit than give up working from home.
  - On the picket line, people tell me their wages have not kept up while the bosses' salaries have doubled.
lifestyle:
  - The chef has opened a tiny restaurant where everything is cooked over a wood fire, and there is a six month wait for a table.
  - This recipe needs only five ingredients. Fry the garlic gently, add the tomatoes, and serve it with fresh bread.
  - More holidaymakers are choosing sleeper trains and quiet villages over flights to crowded beach resorts.
  - The old town is so full of tourists in summer that visitors will now have to book ahead and pay a fee.
  - Now is the time to plant bulbs and prune the roses, and even a balcony has room for a small garden.
  - Knitting, board games and jigsaws are back, as people look for hobbies away from their screens.
  - Cold water swimming and yoga retreats are the latest wellness trends.
  - Wide trousers and second-hand clothes are this season's look, and stylists say comfort has won.
  - Locals love the dish so much that there is a whole food festival for it, with stalls selling it steamed, fried and in soup.
  - We tried the best camping spots and hiking trails for a cheap weekend away with the family.
  - Coffee lovers are paying more for rare beans, and wine bars are offering tastings without alcohol.
  - Travel agents say bookings for cruises and city breaks are up as people plan their summer vacations.
religion:
  - The Pope has told bishops gathered at the Vatican that the Church must open its doors to everyone.
  - Two million Muslim pilgrims have arrived in Mecca for the Hajj.
  - Jewish families are marking the Day of Atonement with fasting and prayer in the synagogue.
  - Hindu devotees bathed in the sacred river at dawn, and priests led the rituals at the temple.
  - Church attendance has halved in a generation, and most young adults now say they have no faith.
  - Anglican clergy are divided over blessings for same-sex couples, and the archbishop has appealed for unity.
  - Buddhist monks chanted through the night as the monastery welcomed its new spiritual leader.
  - Worshippers lit candles and sang hymns at midnight mass, praying for peace.
  - The imam says the mosque is full every evening of Ramadan.
  - Former members describe the sect as a cult that demanded donations and total obedience to its preacher.
society:
  - One family in five now lives in poverty, and food banks say they have never been busier.
  - Thousands of migrants and asylum seekers are sleeping in tents at the border, waiting to learn whether they will be deported.
  - The birth rate has fallen to a record low, and an ageing population will need far more care.
  - Black and Indigenous people still face discrimination in housing and work, and campaigners say that racism is ignored.
  - Women marched in dozens of cities against domestic violence and for equal rights.
  - Gay and transgender people say they live in fear since the law was passed, and many are leaving.
  - The number of homeless people has doubled, as rents rise and welfare benefits are cut.
  - Wheelchair users say that half of all stations are still closed to disabled people.
  - Refugees who fled years ago are still without papers, and their children have grown up belonging nowhere.
  - The gap between rich and poor is widening, and inequality is passed from one generation to the next.
  - More people live alone than ever before, and charities call loneliness an epidemic among the elderly.
weather:
  - Tomorrow will start cloudy with showers in the west, clearing to sunny spells, with highs of seventeen degrees.
  - A cold front brings snow and ice overnight, and temperatures will drop to minus ten.
  - Forecasters have issued a red warning for gales and torrential rain, with gusts of up to ninety miles an hour.
  - The heatwave is set to continue all week, with the thermometer passing forty in the south and little relief at night.
  - The hurricane has strengthened to category four and is expected to make landfall on Friday.
  - It has been the wettest October since records began, with a month's rainfall in a single day.
  - Dense fog will be slow to lift this morning, and there is a risk of frost.
  - There has been hardly any rain for months, and the dry, hot weather shows no sign of breaking.
  - High pressure is building, so the weekend looks fine and warm, though thunderstorms and hail may break out on Sunday.
  - Meteorologists say El Niño will bring an unusually weak monsoon and more extreme weather.
weather,disaster:
  - Violent storms have torn off roofs and flooded whole streets, and at least six people have died.
arts:
  - The director told me that he shot the film in six weeks, and that the actors made up many of their scenes.
  - Her new novel took ten years to write, and critics are calling it her best book.
  - The exhibition brings together paintings and sculptures that have never been shown in a gallery before.
  - In rehearsal the dancers and the orchestra are getting ready for opening night at the theatre.
  - The band is back on tour with a new album, and the songs are already topping the charts.
  - The television series has been renewed, and the streaming service says it is its most watched drama.
science:
  - Researchers have discovered a new species of frog, and its genes suggest it evolved in isolation for millions of years.
  - Astronomers using the space telescope have spotted water in the atmosphere of a distant planet.
  - In the experiment, volunteers who had slept solved the puzzles faster, according to the study published today.
  - The fossils show that our ancestors walked upright much earlier than scientists had thought.
  - Artificial intelligence can now write software and hold a conversation, and tech firms are racing to build bigger models.
  - The new phone has a faster chip, and a software update fixes a flaw that let hackers into computers.
  - The internet company has launched a search engine and a web browser to compete with its rivals' online services.
  - The software maker has released a test version of its operating system, with a new desktop and better security.
  - A chip company has unveiled a processor for laptops and servers that uses half the power.
  - Mobile operators are upgrading their wireless networks, promising faster downloads and better coverage.
  - Users are being told to install a patch after a worm spread through email and infected thousands of PCs.
  - The gadget stores ten thousand songs, plays video and connects to the web. It goes on sale next month.
  - Two technology vendors have agreed on an open standard, so that their database and storage products can work together.
  - The app now lets people share photos and make calls online, and the firm is adding features to its messaging service.
  - Developers can try the new open source tools for building business applications in the cloud.
  - The games console has sharper graphics, and a headset for virtual reality will follow.
  - Broadband providers are testing technology that sends television and telephone calls over the internet.
  - Volcanologists and seismologists have set up instruments to study how the magma moves.
economy:
  - Shoppers are cutting back because everything costs more, and retailers expect a poor season.
  - Hotels and airlines say that trade is picking up, but profits are still far below what they were.
  - The currency has lost half its value, the country is deep in debt, and investors are pulling their money out.
  - Exporters have lost their biggest market since the ban, and are looking for new buyers.
  - Prices are rising more slowly, but the central bank says it is too soon to cut interest rates.
  - The company's sales fell last quarter and its shares dropped by a tenth, as customers spent less.
  - Farmers say their costs have doubled while the harvest has shrunk, and exports are suffering.
  - He founded the start-up in a garage, and investors now value the business at billions.
sport:
  - They were two goals down at half time, but the striker's hat-trick puts them top of the league.
  - The coach says the team is fit and ready for Saturday's final, and the fans believe they can win the cup.
  - She won in straight sets and will play the defending champion in the semi-final.
conflict:
  - The military says it is intensifying its air strikes and that a ground offensive could begin at any time.
  - People here are sheltering wherever they can. The bombing doesn't stop, and under the siege there is no food, water or fuel.
  - What we don't know is how far the soldiers will go, or what the generals' aims are once the invasion starts.
  - Both sides accuse each other of war crimes, and the United Nations says the humanitarian situation in the war zone is desperate.
  - The hospital has been hit in the fighting, and doctors say the wounded keep arriving while shells land outside.
  - She joined the armed forces when the war began and has been on the front line ever since.
  - Militias have stepped up their drone attacks on bases, and there are fears that the conflict will spread across the region.
  - My brother was taken by the gunmen that morning and he is still being held hostage. We have had no news.
  - After the coup the junta ordered foreign troops to leave, and rebels have taken more towns.
  - The counteroffensive has gained little ground, and the president is asking allies for more weapons and ammunition.
  - We could hear shelling all night. The army says its troops are advancing, and civilians have nowhere to run.
  - Negotiators are trying to extend the ceasefire so that more hostages can be freed and aid can get in.
crime:
  - He says he is innocent, but the prosecution told the court that he knew exactly what he was doing.
  - Officers carried boxes of evidence out of the building, and the investigation into the gang goes on.
  - The jury took two hours to find him guilty, and the judge said he would spend the rest of his life in prison.
  - Detectives raided several homes this morning and arrested four suspects.
disaster:
  - Rescuers are digging through the rubble with their hands, and they can still hear people trapped underneath.
politics:
  - The polls put the two parties neck and neck, and neither is likely to govern without a coalition.
"":
  - Good evening and welcome to the programme. Here are the main stories tonight.
  - That's all from us for now. The producer was Sam Lee, and we will be back at the same time tomorrow. Goodbye.
  - Well, I mean, it's a good question, and I think we'll just have to wait and see what happens next, really.
  - Thanks very much for that. Stay with us, there is plenty more to come after the break.
  - You can find this and all our other episodes wherever you get your podcasts, or send us an email.
  - I couldn't believe it. I had never seen anything like it, and I didn't know what to say.
  - Our correspondent has been following the story and she joins me now on the line. What more can you tell us?
  - Yes, that's right. As you say, there are several things going on here, and it is hard to know where to begin.
  - Call now and get your second month free. Terms and conditions apply.
  - So I went over there and we talked for a while, and then he said okay, let's do it, and that was that.
