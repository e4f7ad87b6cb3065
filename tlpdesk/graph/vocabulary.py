"""The general words in which questions are asked, and schemes are named, in both languages."""

from dataclasses import dataclass
from enum import Enum, auto

from tlpdesk.graph.normal import normal


class Role(Enum):
    """Each idea runs from an owner to what it has: a whole to its part, a rule to its basis."""

    NOUN = auto()
    # "A contains B": the subject is the owner.
    FORWARD = auto()
    # "A belongs to B": the object is.
    INVERSE = auto()


@dataclass(frozen=True)
class Sense:
    ideas: frozenset[str]
    role: Role


# For each idea or ideas: its nouns, its forward verbs, and its inverse verbs.
_WORDS = {
    "fault": (
        "fault,failure,problem,defect,issue,symptom,trouble,state,condition,wrong,fail,failed,"
        "faulty,break,breakdown,failure mode,"
        "故障,问题,缺陷,毛病,异常,失效,状态,现象,症状,故障现象,坏",
        "",
        "",
    ),
    "action": (
        "action,activity,work,task,job,done,maintenance,措施,维修,处理,作业,操作,动作,活动,工作",
        "",
        "",
    ),
    "thing": ("item,object,thing,equipment,device,machine,asset,设备,装置,东西,物体", "", ""),
    "part thing": ("part,component,部件,零件,零部件,组件,配件,部位,组成部分,部分", "", ""),
    "part": (
        "结构",
        "consist,comprise,composed of,made of,made up of,has part",
        "part of,component of,组成,构成,一部分,是什么的,是哪个的",
    ),
    "part content": ("", "contain,含有,装有", "inside"),
    "part kind": ("", "include,包含,包括", "belong,belong to,属于,隶属,从属"),
    "kind": (
        "kind,type,sort,variety,subtype,种类,类型,分类,类别,哪几种,几种,哪几类",
        "divided into,分为,分成",
        "is a,kind of,type of,sort of,subclass of,instance of,是一种",
    ),
    "who": ("who,whom,department,person,people,role,responsible,谁,部门,人员,单位", "", ""),
    "basis": (
        "basis",
        "based on,depend,depend on,根据,依据,基于,取决于,取决,依赖",
        "determine,determined,decide,decided,决定,确定",
    ),
    "requirement": ("requirement,要求", "require,required,need,must,需要,必须,应满足", ""),
    "reference": ("", "reference,refer to,cite,cited,引用,参照,参考", ""),
    "standard": ("standard,specification,标准,规范", "", ""),
    "scope": ("scope,适用范围", "applicable to,apply to,apply,适用于,适用,用于", ""),
    "cause": (
        "reason,why,原因,为什么",
        "due to,result from",
        "cause,caused,lead to,导致,引起,造成",
    ),
    "tool": ("tool,instrument,measure,measured,工具,仪器,检测,测量,测试,测", "", ""),
    "property": ("property,attribute,parameter,performance,属性,参数,性能,指标,特性", "", ""),
    "method": ("method,technology,technique,工艺,方法", "", ""),
    "material": ("material,consumable,材料,耗材", "", ""),
    "place": ("location,位置,地点", "located in,位于", ""),
}

SENSES = {
    normal(word): Sense(frozenset(ideas.split()), role)
    for ideas, lists in _WORDS.items()
    for role, words in zip(Role, lists, strict=True)
    for word in words.split(",")
    if word
}

# Whatever a scheme calls its labels, the one that these names have stands for the idea.
TYPICAL = {
    "fault": ("leak", "leaking", "crack", "broken", "worn", "损坏", "磨损", "裂纹", "泄漏"),
    "action": ("replace", "repair", "inspect", "更换", "修理"),
    "thing": ("pump", "engine", "motor", "valve", "泵", "发动机", "电机", "阀门"),
}


def _words(listed: str) -> frozenset[str]:
    return frozenset(map(normal, listed.split(",")))


WHERE = _words("where,哪里,哪儿,何处,什么地方")
ASKING = WHERE | _words(
    "what,which,how,what is a,what is an,how much,how many,"
    "哪些,有哪些,哪个,哪,哪几个,什么,"
    "有什么,啥,怎么,怎样,如何,多少,几个,哪几级,哪种"
)
PASSIVE = _words("by,由,被")
OWNING = _words("的,of,its")
FORBIDDING = _words(
    "not,no,never,must not,prohibited,forbidden,prohibition,not allowed,不得,禁止,严禁,不宜,不能,"
    "不允许,不应,不可"
)
FILLERS = _words(
    "a,an,the,is,are,was,were,be,been,being,do,does,did,has,have,had,can,could,should,will,there,"
    "it,they,that,this,with,on,in,at,to,for,from,about,and,or,all,any,show,list,find,tell,give,me,"
    "us,we,i,you,know,known,please,get,got,go,goes,happen,happened,occur,found,most,often,common,"
    "frequent,main,usual,usually,between,related,relation,relationship,linked,connected,path,use,"
    "used,need,needed,需要,s,是,有,会,能,可以,可能,吗,呢,了,过,和,与,及,或,跟,在,对,给,把,从,到,上,中,里,都,还,要,"
    "应,应该,请,请问,我,查,查询,显示,列出,关于,相关,有关,关系,之间,最,常见,经常,容易,主要,一般,"
    "通常,出现,发生,存在,进行,做,用,使用,来,负责,所有,全部,一下,出,时,有没有,是否"
)
