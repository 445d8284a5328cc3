// Times one Weka scheme on an ARFF file once the JVM is warm. Prints the least seconds, then the answer.
//   Fit SCHEME FILE [once], where SCHEME is J48, CFS or the start of an evaluator's name, such as OneR
// With `once` it fits once, and prints only the answer.
import java.util.*;
import weka.attributeSelection.*;
import weka.classifiers.trees.J48;
import weka.core.*;

public class Fit {
  static Object fit(String scheme, Instances data) throws Exception {
    if (scheme.equals("J48")) {
      J48 tree = new J48();
      tree.buildClassifier(data);
      return tree;
    }
    boolean subsets = scheme.equals("CFS");
    String name = subsets ? "CfsSubsetEval" : scheme + "AttributeEval";
    ASEvaluation evaluator = ASEvaluation.forName("weka.attributeSelection." + name, null);
    evaluator.buildEvaluator(data);
    return subsets ? evaluator.postProcess(new BestFirst().search(evaluator, data)) : new Ranker().search(evaluator, data);
  }

  public static void main(String[] args) throws Exception {
    Instances data = weka.core.converters.ConverterUtils.DataSource.read(args[1]);
    data.setClassIndex(data.numAttributes() - 1);
    long least = Long.MAX_VALUE, began = System.nanoTime();
    Object fitted = null;
    boolean once = args.length > 2;
    for (int run = 0; once ? run < 1 : System.nanoTime() - began < (run < 3 ? 4e9 : 1.5e9); run++) {
      Instances copy = new Instances(data);
      long start = System.nanoTime();
      fitted = fit(args[0], copy);
      least = Math.min(least, System.nanoTime() - start);
    }
    int[] answer = fitted instanceof int[] ? (int[]) fitted : new int[data.numInstances()];
    if (fitted instanceof J48)
      for (int i = 0; i < answer.length; i++) answer[i] = (int) ((J48) fitted).classifyInstance(data.instance(i));
    if (!once) System.out.println(least / 1e9);
    System.out.println(Arrays.toString(answer));
  }
}
