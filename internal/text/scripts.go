package text

import (
	"math"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A cost is about the number of bits that a character takes in a language: the rarer, the higher.
const (
	costASCII       = 5
	costPunctuation = 8
	costCommon      = 14
	costRare        = 21
	// costOutOfPlace is added for what words do not have, such as a capital after a small letter.
	costOutOfPlace = 7
)

// writing is a kind of script.
type writing int

const (
	// accented letters stand among ASCII ones.
	accented writing = iota
	// alphabetic words have no ASCII letters.
	alphabetic
	// ideographic characters take two bytes.
	ideographic
)

// script is what text in an encoding usually looks like.
type script struct {
	encoding Encoding
	// prior is the cost of the encoding itself, which settles short texts.
	prior   float64
	writing writing
	// frequent has the usual letters, the most frequent first. Capitals are left out.
	frequent string
	// firstLevel is the range of codes in which an ideographic standard keeps its everyday characters.
	firstLevel [2]int

	costs map[rune]float64
}

const (
	punctuation = "\u00a0‘’“”„«»–—…°€£§¿¡×№·、。，：；！？（）「」【】《》\u3000"
	cyrillic    = "оеаинтсрвлкмдпуяыьзгбчйіхжшюцщэфїєъёў"
	simplified  = "的数是一不个入输出中为和有在大行第结果请字用值以上最了能可文件法时要定对到于小算计取回返前后如序组表示列将否无成" +
		"求总元素函量变名分学生号长度等相加平均方程式点下位符串读写存開开始束次所当新建内容目标误错正确整两三二十年月日人我你他这好" +
		"世界来们就也说会地得子之过发作同多自动现其理实本没进判断循环排查找打印接收初化类型据题解答案积差除乘余奇偶负零面高宽姓绩"
	traditional = "的數是一不個入輸出中為和有在大行第結果請字用值以上最了能可文件法時要定對到於小算計取回傳前後如序組表示列將否無成" +
		"求總元素函量變名分學生號長度等相加平均方程式點下位符串讀寫存開始束次所當新建內容目標誤錯正確整兩三二十年月日人我你他這好" +
		"世界來們就也說會地得子之過發作同多自動現其理實本沒進判斷迴圈排查找印接收初化類型資料題解答案積差除乘餘奇偶負零檔功許"
	japanese = "のーしをにいすンはたまるでなスてルとがトかれりらイきっせんうくこあラもッリさクだフ数定用合力出入計表示行値果結名字文" +
		"ドタシプデつけえおよわめみアロコジレ和算最大小日本年月時間能分答個列番号配変関初期化処理読込書平均整点人中上下一二三十"
	korean = "이다의는에을를하지가니로수한합입력정기사리서고자시일을은용인어대과스습값있없도해나으파들출결계성문음제부면할위개전" +
		"구보수되여상적행열번호만소최요세두숫배함변주중내오아라트드그것같때후안녕답총평균점학생름년월선택형식반복산모든않경우"
)

// scripts has the encodings that are guessed, once for each language.
var scripts = sync.OnceValue(func() []*script {
	all := []*script{
		{encoding: EncodingNamed("windows-1252"), frequent: "üäößé"},          // German
		{encoding: EncodingNamed("windows-1252"), frequent: "éèàêçôîùâûëïœ"},  // French
		{encoding: EncodingNamed("windows-1252"), frequent: "óáíéñúüºª"},      // Spanish
		{encoding: EncodingNamed("windows-1252"), frequent: "ãçáéíóõêúâàôºª"}, // Portuguese
		{encoding: EncodingNamed("windows-1252"), frequent: "èàùòéì"},         // Italian and Catalan
		{encoding: EncodingNamed("windows-1252"), frequent: "äåöøæéðþáíóúý"},  // Nordic
		{encoding: EncodingNamed("gbk"), prior: 1, writing: ideographic, frequent: simplified, firstLevel: [2]int{0xb0a1, 0xd7f9}},
		{encoding: EncodingNamed("windows-1251"), prior: 3, writing: alphabetic, frequent: cyrillic},
		{encoding: EncodingNamed("shift_jis"), prior: 3, writing: ideographic, frequent: japanese, firstLevel: [2]int{0x829f, 0x9872}},
		{encoding: EncodingNamed("big5"), prior: 4, writing: ideographic, frequent: traditional, firstLevel: [2]int{0xa440, 0xc67e}},
		{encoding: EncodingNamed("euc-kr"), prior: 4, writing: ideographic, frequent: korean, firstLevel: [2]int{0xb0a1, 0xc8fe}},
		{encoding: EncodingNamed("windows-1250"), prior: 5, frequent: "łężąóśćńź"},         // Polish
		{encoding: EncodingNamed("windows-1250"), prior: 5, frequent: "íáěéřýčžšůúňľťďôä"}, // Czech and Slovak
		{encoding: EncodingNamed("windows-1250"), prior: 5, frequent: "áéóöíőüúű"},         // Hungarian
		{encoding: EncodingNamed("windows-1250"), prior: 5, frequent: "ăîţşâ"},             // Romanian
		{encoding: EncodingNamed("windows-1250"), prior: 5, frequent: "čšžćđ"},             // Croatian and Slovene
		{encoding: EncodingNamed("windows-1254"), prior: 5, frequent: "ıüşçğöİâî"},
		{encoding: EncodingNamed("euc-jp"), prior: 8, writing: ideographic, frequent: japanese, firstLevel: [2]int{0xa4a1, 0xcfd3}},
		{encoding: EncodingNamed("cp866"), prior: 8, writing: alphabetic, frequent: cyrillic},
		{encoding: EncodingNamed("koi8-r"), prior: 9, writing: alphabetic, frequent: cyrillic},
		{encoding: EncodingNamed("windows-1253"), prior: 8, writing: alphabetic, frequent: "αοτεινσρηπκμυλςίόάέδγήχωθύφώβξζψ"},
		{encoding: EncodingNamed("windows-1255"), prior: 9, writing: alphabetic, frequent: "יוהלתארמבנשעםקדפחכסןצטגזךףץ"},
		{encoding: EncodingNamed("windows-1256"), prior: 9, writing: alphabetic, frequent: "اليمرونتدبةعفسكحقأهجصطخإشزىضغذءثئظآؤ"},
	}
	for _, s := range all {
		s.rankLetters()
	}
	return all
})

// rankLetters has costs grow with the logarithm of the rank, as Zipf's law says.
func (s *script) rankLetters() {
	s.costs = map[rune]float64{}
	for _, r := range punctuation {
		s.costs[r] = costPunctuation
	}
	for rank, r := range []rune(s.frequent) {
		cost := 2.4 + 0.8*math.Log2(float64(rank+2))
		if s.writing == ideographic {
			cost += 1.5
		}
		if s.costs[r] == 0 {
			s.costs[r] = cost
		}
	}
}

// cost says how surprising decoded text is in the script.
func (s *script) cost(decoded []byte) (total float64) {
	runes := []rune(" " + string(decoded) + " ")
	for i := 1; i < len(runes)-1; i++ {
		before, r, after := runes[i-1], runes[i], runes[i+1]
		if r >= utf8.RuneSelf {
			total += s.costOf(r) + s.costBetween(before, r, after)
			continue
		}
		total += costASCII
		if before >= utf8.RuneSelf && r == '\\' && !strings.ContainsRune("nrt", after) {
			// It escapes nothing usual, so it is likely half of a character.
			total += 2 * costOutOfPlace
		}
	}
	return total
}

func (s *script) costOf(r rune) float64 {
	if cost := s.costs[r]; cost != 0 {
		return cost
	}
	if cost := s.costs[unicode.ToLower(r)]; cost != 0 {
		return cost + 1.5
	}
	switch {
	case unicode.IsControl(r):
		return 2 * costRare
	case s.writing != ideographic:
		return costCommon
	case s.frequent == japanese && r >= 'ぁ' && r <= 'ヶ':
		return costPunctuation + 1
	}
	if saved, _ := s.encoding.Encode([]byte(string(r))); len(saved) == 2 {
		// GBK and Korean Windows put rare characters between the rows of the standard.
		isBetweenRows := s.firstLevel[0]&0xff == 0xa1 && saved[1] < 0xa1
		if code := int(saved[0])<<8 | int(saved[1]); code >= s.firstLevel[0] && code <= s.firstLevel[1] && !isBetweenRows {
			return costCommon - 1
		}
	}
	return costRare
}

// costBetween is what a letter that is not ASCII costs for its neighbours.
func (s *script) costBetween(before, r, after rune) (cost float64) {
	if !unicode.IsLetter(r) {
		return 0
	}
	if unicode.IsUpper(r) && unicode.IsLower(before) {
		cost += costOutOfPlace
	}
	touchesASCII := isASCIILetter(before) || isASCIILetter(after)
	isAlone := !unicode.IsLetter(before) && !unicode.IsLetter(after) // As à and è are.
	switch {
	case s.writing == accented && !touchesASCII && !isAlone, s.writing == ideographic && touchesASCII:
		cost += costOutOfPlace / 2.0
	case s.writing == alphabetic && touchesASCII:
		cost += costOutOfPlace
	}
	if s.writing == accented && before >= utf8.RuneSelf && unicode.IsLetter(before) {
		cost += 2
	}
	return cost
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }
